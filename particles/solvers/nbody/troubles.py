"""What the kernels report when a setting is more than they can follow."""

from particles.scene.params import FAR

# Each is one bit of a word on the device.
_SENTENCES = {
    "TROUBLE_STEP": "Some bodies have passed closer than the step can follow. Shorten step, or raise nbody.softening.",
    "TROUBLE_SPEED": f"Some bodies were held to {FAR:,.0f} m/s. Lower nbody.g or the forces, or raise nbody.softening.",
    "TROUBLE_BLURRED": "A clump is too small for the tree to see into, so its bodies don't pull on each other. "
    'Raise nbody.softening, or set nbody.method = "exact".',
}

TROUBLES = {name: 1 << bit for bit, name in enumerate(_SENTENCES)}


def describe_troubles(word: int) -> list[str]:
    return [sentence for name, sentence in _SENTENCES.items() if word & TROUBLES[name]]
