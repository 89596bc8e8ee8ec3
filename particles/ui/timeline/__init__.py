"""The timeline: the transport, the ruler, and a lane for the sound, each emitter and each animated value."""
