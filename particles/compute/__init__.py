"""OpenCL: choosing a device, building programs, checked launches, scan, sort and the neighbour grid."""
