"""What the words, arrows and icons on a link say about where it leads."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Meaning = Literal["next", "more", "arrow", "back", "last", "other"]


def _plain(text: str) -> str:
    """Return the text in lower case and without accents, which sites often leave out."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if unicodedata.category(c) != "Mn")


def _any_of(words: str) -> str:
    """Return a pattern for any of these words, in which `*` stands for any ending."""
    return "|".join(word.replace("*", r"\S*") for word in sorted(_plain(words).split(), key=len, reverse=True))


# A blog's list goes on with its older entries, so "older" is next and "newer" is back.
_NEXT = _any_of("""
    next older suivant* suiv siguiente* sig seguinte* próxim* següent* seguent* successiv* prossim* avanti nächste*
    weiter vor vorwärts ältere* volgende oudere nästa næste neste næsta äldre ældre eldre seuraava* järgmi* nākam*
    kitas następn* dalej starsze další ďalš* následující nasledujúc* starší következő următo* înainte sljedeć* sledeć*
    slijedeć* naslednj* naprej sonraki ileri növbəti berikut* selanjutnya seterusnya tiếp sau susunod hurrengo*
    anciens antiguas antiguos antigas antigos vecchi след следующ* далее дальше вперед наступн* далі следващ* напред
    следећ* επόμεν* παλαιότερ* הבא הבאה التالي التالية بعدی بعد اگلا अगला अगले পরবর্তী ถัดไป ต่อไป შემდეგი հաջորդ*
    下一 下 后 後 次 다음""")
_MORE = _any_of("""
    more continue forward further plus suite más mais altri altro mehr weitere meer verder fler flere mer lisää więcej
    více tovább daha fazla еще ещё больше більше المزيد עוד 更多 もっと 続き 더""")
_BACK = _any_of("""
    prev previous back newer first précédent* premi* anterior* primer* primeir* precedent* indietro zurück vorherige*
    vorige erste neuere eerste föregående forrige edellinen poprzedni* předchozí előző önceki sebelumnya trước пред
    предыдущ* назад первая попередн* προηγούμεν* הקודם السابق السابقة قبلی 上一 上 前 首 이전 처음""")
_LAST = _any_of("""
    last end oldest derni* fin últim* letzte* ende laatste sista sidste siste viimeinen ostatni* poslední utolsó son
    terakhir cuối последн* конец остан* τελευταί* אחרון האחרון الأخير الأخيرة آخر آخرین 尾 末 最后 最後 마지막""")
PAGE_WORDS = _any_of("""
    page pages página* pagine seite* sida side sivu strona stronę strana stránka oldal sayfa halaman trang стр страниц*
    сторінк* σελίδα עמוד דף صفحة الصفحة صفحه पृष्ठ पेज หน้า 页 頁 ページ 페이지""")
# Words that may stand beside the others without changing what they mean: "go to the next 20 results".
_FILLERS = _any_of("""
    go to the of set show load see view button link arrow icon results result entries posts items articles products
    stories topics threads records listings jobs news reviews matches aller à la voir afficher charger de
    résultats messages billets ir a ver cargar mostrar carregar entradas resultados artículos postagens vai alla post
    articoli meno zur eine laden anzeigen beiträge einträge artikel ergebnisse naar berichten inlägg wpisy kế theo
    на к показать загрузить записи сообщения へ の 件 を 見る 一 加载 查看 보기""")


def _phrase(words: str) -> re.Pattern[str]:
    others = rf"(?:(?:{PAGE_WORDS}|{_FILLERS}|{_MORE}) ?){{0,4}}"
    return re.compile(rf"{others}(?:(?:{words}) ?){{1,2}}{others}")


_PHRASES: dict[Meaning, re.Pattern[str]] = {
    "next": _phrase(_NEXT),
    "last": _phrase(_LAST),
    "back": _phrase(_BACK),
    "more": _phrase(_MORE),
}
_MAX_PHRASE = 50  # characters, which is ample for "go to the next page of results"
_ANOTHER_THING = re.compile(
    r"\b(?:next|older) (?:post|article|story|entry|recipe|product|item|thread|topic|project|episode|video|slide"
    r"|day|week|month|year|event)\b"
)
# A browser mirrors angle brackets in right-to-left text, but neither arrows nor icons.
_BRACKETS = re.compile(r"[>›»≫〉〉⟩❯❭]+")
_POINTING = {
    "right": re.compile(r"[→⇒⇨⟶➔➜➝➞➡▶►▸▷]+|-+>|(?:\w+_)?(?:right|forward)(?:_\w+)?|navigate_next"),
    "left": re.compile(r"[←⇐⇦⟵⬅◀◄◂◁]+|(?:\w+_)?(?:left|back)(?:_\w+)?|navigate_before"),
}
_TO_THE_END = re.compile(r"[>›»→]+\||[⇥⏭]|last_page")


@lru_cache(maxsize=4096)
def meaning_of(label: str, forward: str = "right") -> Meaning | None:
    """Return what a label says. `forward` is the side towards which the page's language is written.

    >>> [meaning_of(label) for label in ("Página siguiente »", "次の20件", "»", "Last »", "Next post", "Next of kin")]
    ['next', 'next', 'arrow', 'last', 'other', None]
    """
    if _ANOTHER_THING.search(label.lower()):
        return "other"
    if not label or len(label) > _MAX_PHRASE:
        return None
    label = _plain(label)
    words = " ".join("".join(c if unicodedata.category(c)[0] in "LM" else " " for c in label).split())
    signs = re.sub(r"[\s\[\]()]", "", label)
    if _TO_THE_END.fullmatch(signs):
        return "last"
    if _BRACKETS.fullmatch(signs) or _POINTING[forward].fullmatch(signs):
        return "arrow"
    words = re.sub(r"\b(?:keyboard |chevron |arrow )+(?:right|left|forward)\b", "", words).strip()  # icon ligatures
    return next((meaning for meaning, phrase in _PHRASES.items() if phrase.fullmatch(words)), None)
