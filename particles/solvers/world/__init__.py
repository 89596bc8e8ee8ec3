"""Forces and colliders, which every solver shares."""
