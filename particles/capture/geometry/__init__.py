"""Files for 3-D programs and game engines: USD, OpenVDB, vector fields and cameras."""
