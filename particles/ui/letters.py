"""Letters that the overlay's own font lacks. They come from an installed font, or else show as their code points."""

from concurrent.futures import Future, ThreadPoolExecutor

from particles.formats.readers.fonts import Face, default_face, font_with
from particles.text import encodable

_ICONS = range(0xE000, 0xF900)  # the private use area


class Letters:
    """Notes the letters that are shown, and looks for their fonts on another thread."""

    def __init__(self) -> None:
        self.borrowed: list[Face] = []  # the fonts to merge into the overlay's
        self._spelling: dict[int, str] = {}  # of each letter that has been shown
        self._searches: dict[str, Future[Face | None]] = {}
        self._finder = ThreadPoolExecutor(1, "fonts for letters")

    @property
    def searching(self) -> bool:
        return bool(self._searches)

    def shown(self, words: str) -> str:
        """Return the text as it can be drawn."""
        if words.isascii():
            return words
        words = encodable(words)
        for letter in set(words):
            if ord(letter) not in self._spelling:
                self._spelling[ord(letter)] = letter
                if not (letter.isascii() or ord(letter) in _ICONS or default_face().has(letter)):
                    self._searches[letter] = self._finder.submit(font_with, letter)
        return words.translate(self._spelling)

    def collect(self) -> bool:
        """Take up the searches that have ended. Returns whether more fonts are borrowed now."""
        before = len(self.borrowed)
        for letter in [letter for letter, search in self._searches.items() if search.done()]:
            face = self._searches.pop(letter).result()
            if face is None:
                self._spelling[ord(letter)] = f"[U+{ord(letter):04X}]"
            elif not any(other.has(letter) for other in self.borrowed):
                self.borrowed.append(face)
        return len(self.borrowed) > before


letters = Letters()  # global, like Dear ImGui's fonts
