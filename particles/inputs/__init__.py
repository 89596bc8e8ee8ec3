"""The world outside a scene: the speakers, the microphone, MIDI and OSC. No GPU."""
