"""URLs in the form that may be shown or stored."""

import re

# Before their `@` these name a container or a repository, not a user.
WITHOUT_USERS = ("abfs", "abfss", "az", "github")


def without_credentials(url: str) -> str:
    """A URL, or a chain of them, without users, passwords and queries. A path is left alone."""
    return "::".join(map(_link_without_credentials, re.split(r"::(?=[\w+.-]+://)", url)))


def text_without_credentials(text: str) -> str:
    """A library's message, which may quote a URL that a server has redirected to."""
    return re.sub(r"\w+://\S+", lambda url: without_credentials(url[0]), text)


def _link_without_credentials(link: str) -> str:
    protocol, separator, rest = link.partition("://")
    if not separator:
        return link
    if protocol not in WITHOUT_USERS:
        authority = re.split(r"[/?#]", rest)[0]
        # What follows a colon is a port, or else a password with an unescaped / ? or # in it.
        cut_short = "@" not in authority and re.match(r"[^\[:]*:(?!\d+\Z)", authority)
        rest = rest[(rest if cut_short else authority).rfind("@") + 1 :]
    return f"{protocol}://{re.split(r'[?#]', rest)[0]}"
