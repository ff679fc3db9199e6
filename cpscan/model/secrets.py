"""Hides passwords and tokens in text that cpscan repeats: command lines, logs and error messages."""

import re

_HIDDEN = "***"

_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase|(?![a-z]))|pwd|secret|token|credential|auth(?:orization|(?![a-z]))"
    r"|(?:api|access|private|signing|license|account|encrypt|gpg)[-_.]?key)"
)
_NAME_START = r"[\w.-]{0,100}?"
_NAME_END = rf"{_SECRET_WORD}[\w.-]{{0,40}}+"
# One word of a shell: blanks belong to it inside quotes or after a backslash.
_WORD = r"""(?:"[^"\n]*+"|'[^'\n]*+'|\\.|\S)++"""

# Each pair is what leads up to a secret, and the secret. The first that fits wins.
# To keep the time linear, a form may fail only after a bounded look ahead, or one that ends where the next starts.
_FORMS = (
    (r"://", r"[^\s/:@]*+:(?!\d+/)[^\s@]{0,200}+(?:@[^\s/@]*+(?=@))*+(?=@)"),  # user:password@, which may hold a slash
    (r"://", r"[^\s/]+(?=@)"),  # a token in place of the user
    (r"jdbc:oracle:\w{1,10}:", r"[^\s@]{1,200}+(?=@)"),
    (rf"[?&](?:{_NAME_START}{_NAME_END}|key|sig|[\w-]{{0,40}}signature)=", r"""[^\s&"'<]++"""),
    (r"""(?:authorization|cookie)\\?["']?[ \t]{0,9}[:=][ \t]{0,9}\\?["']?""", r"""[^\n"']++"""),
    (r"\bbearer ", r"[\w.~+/=-]{12,}+"),
    (rf"<{_NAME_START}{_NAME_END}>\s{{0,200}}+", r"<!\[CDATA\[.*?(?:\]\]>|$)|[^<\n]++"),
    (rf'"{_NAME_START}{_NAME_END}=', r'(?:\\.|[^"\n])++'),  # "-Dpassword=two words"
    (rf"'{_NAME_START}{_NAME_END}=", r"[^'\n]++"),
    (rf'{_NAME_END}"[ \t]{{0,9}}:[ \t]{{0,9}}"', r'(?:\\.|[^"\n])++'),  # JSON
    (rf'{_NAME_END}\\":[ \t]{{0,9}}\\"', r'(?:(?!\\").)++'),  # JSON inside a JSON string
    (rf"{_NAME_END}(?:=| = )", _WORD),
    (rf"(?<![\w.-])-{_NAME_START}{_SECRET_WORD}s?[ \t]{{1,9}}(?!-)", _WORD),  # --password x
    (r"(?<!\S)(?:-u|--user)[ =][^\s:]{1,100}+:", _WORD),  # curl's
    # YAML and headers. A class may be called Password or Token too, so a plain `Token:` is left alone.
    (r"(?:(?<![\w./$])password|(?-i:password|secret)|[-_]token|api[-_]?key): ", _WORD),
    (r"\b(?-i:gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA|eyJ)", r"[\w.-]{16,}+"),  # tokens known by their prefix
)
_SECRET = re.compile("|".join(f"(?:{lead})({secret})" for lead, secret in _FORMS), re.IGNORECASE | re.MULTILINE)


def redact(text: str) -> str:
    """The text with `***` for each secret. Call it before cutting a text short, which may cut off what marks one."""
    return _SECRET.sub(_hide, text)


def _hide(match: re.Match[str]) -> str:
    secret_start = match.start(match.lastindex or 0)
    return match.string[match.start() : secret_start] + _HIDDEN
