"""Recognise the forms and links by which people sign in and out."""

from __future__ import annotations

import re
from urllib.parse import unquote

from squeal import urls
from squeal.document.base import Document

_FEW_WORDS = 150  # of main text, on a page that is little more than its form; chosen by judgement
_FEWER_WORDS = 60  # on one that only asks the reader to sign in; likewise

_SIGN_IN = re.compile(
    r"\b(?:log|sign)[-_ ]?(?:in|on)(?![a-z])|anmeld|einloggen|connexion|se connecter|iniciar sesi|inicia sesi|acceder"
    r"|\bentrar\b|\baccedi\b|inloggen|logga in|logg inn|log ind|zaloguj|kirjaudu|přihlás|giriş|войти|\bвход\b"
    r"|ログイン|登录|登入|로그인",
    re.IGNORECASE,
)
_SIGN_IN_URL = re.compile(r"(?:log|sign)[-_]?(?:in|on)(?![a-z])", re.IGNORECASE)
_OTHER_PURPOSE = re.compile(r"\b(?:change|update|save|delete|confirm|register|create|sign ?up)", re.IGNORECASE)
_PASSWORD = "input[type=password i]"
_NEW_PASSWORD = ", ".join(
    f"{_PASSWORD}[{test} i]" for test in ("autocomplete=new-password", "name*=new", "name*=confirm", "name*=old")
)
_BUTTON = "button, input[type=submit i]"

_OUT_OF = "memory|range|bounds|date|order|space|disk|office|stock|sync|scope|band|hours|service"  # idioms, not sites
_LOG_OUT_WORDS = re.compile(
    r"\W*(?:(?:log|sign)[- ]?(?:me )?(?:out|off)|end session|abmelden|ausloggen|(?:se |me )?déconnecter|déconnexion"
    r"|cerrar (?:la )?sesión|desconectar|salir|sair|terminar sessão|encerrar sessão|esci|disconnetti|uitloggen|afmelden"
    r"|logga ut|logg ut|log ud|kirjaudu ulos|wyloguj(?: się)?|odhlásit(?: se)?|çıkış(?: yap)?|выйти|выход|вийти"
    r"|ログアウト|サインアウト|退出登录|退出|登出|注销|로그아웃|تسجيل الخروج|התנתק)"
    # A user's name may follow, or the site's. "Sign-off" and "log-out" before another word are nouns.
    r"(?:(?<!off)(?<!-out) \S+| ?[(\[].*[)\]]|(?<!-off) of (?!(?:" + _OUT_OF + r")\b).{1,30})?\W*",
    re.IGNORECASE,
)
# A whole segment or parameter, so that /blog/why-logout-fails and /catalogoutlet are ordinary pages.
_LOG_OUT_URL = re.compile(
    r"[/?&=:._](?:(?:user|do|wp|customer|account|member|admin|auth|sso|saml|session)[-_]?)?"
    r"(?:(?:log|sign)[-_]?(?:out|off)|end[-_]?session|abmelden|ausloggen|d[eé]connexion|cerrar[-_]?sesi[oó]n|uitloggen"
    r"|afmelden|wyloguj|logga[-_]?ut)(?:\.\w+)?(?:[/?&=;]|$)",
    re.IGNORECASE,
)


def is_log_out_url(url: str) -> bool:
    return bool(_LOG_OUT_URL.search(unquote(urls.path(url))))


def is_log_out_link(page_url: str, dest_url: str, anchor: str) -> bool:
    """Tell whether a link signs out. One to its own page or the home page is a button for a script, and harmless."""
    is_placeholder = dest_url == page_url or (urls.is_http(dest_url) and urls.path(dest_url) == "/")
    return is_log_out_url(dest_url) or (not is_placeholder and bool(_LOG_OUT_WORDS.fullmatch(anchor.strip())))


def offers_log_out(document: Document) -> bool:
    """Tell whether a page has a link or a button for signing out, which shows that its reader is signed in."""
    if any(is_log_out_link("", dest_url, anchor) for dest_url, anchor, *_ in document.links):
        return True
    return any(_LOG_OUT_WORDS.fullmatch(label) for label in _labels(document, _BUTTON))


def has_sign_in_link(document: Document) -> bool:
    """Tell whether a page offers to sign in, and not to sign out."""
    has_link = any(_SIGN_IN.search(anchor) or _SIGN_IN_URL.search(url) for url, anchor, *_ in document.links)
    return has_link and not offers_log_out(document)


def is_sign_in_notice(document: Document, before: Document | None) -> bool:
    """Tell whether a page with a sign-in link only asks for that, as those of a private wiki do.

    It has few words. Its heading speaks of signing in, or it replaces another page whose reader was signed in.
    """
    is_titled_so = bool(_SIGN_IN.search(" ".join(_labels(document, "title, h1"))))
    is_replacement = before is not None and before.title != document.title and offers_log_out(before)
    return (is_titled_so or is_replacement) and len(document.main_text.split()) < _FEWER_WORDS


def has_sign_in_form(document: Document) -> bool:
    """Tell whether a page asks for a password in order to sign in, rather than to change or confirm something."""
    if b"password" not in document.body.lower() or not document.select(_PASSWORD):
        return False
    if offers_log_out(document):
        return False
    # Scripts often do without the `form` element.
    holder = "form" if document.select(f"form {_PASSWORD}") else "body"
    form = f"{holder}:has({_PASSWORD}):not(:has({_NEW_PASSWORD}))"
    if not any(len(re.findall(r"""type=["']?password""", html, re.I)) == 1 for _, html, _ in document.select(form)):
        return False
    for selector in (f"{form} :is({_BUTTON})", "h1, h2, h3, legend", "title"):  # the nearest words decide
        words = " ".join(_labels(document, selector))
        if _SIGN_IN.search(words) or _OTHER_PURPOSE.search(words):
            return bool(_SIGN_IN.search(words))
    return True


def is_little_but_a_form(document: Document) -> bool:
    """Tell a page that is there for signing in from one that has a form for it in a corner."""
    return len(document.main_text.split()) < _FEW_WORDS or bool(_SIGN_IN.search(document.title or ""))


def _labels(document: Document, selector: str) -> list[str]:
    return [text.strip() or attributes.get("value", "") for text, _, attributes in document.select(selector)]
