"""The `effects` solver: emitters whose particles feel forces and colliders, but not each other."""
