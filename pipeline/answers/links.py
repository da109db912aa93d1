"""Which of a source's addresses may become a link."""


def web_address(url: str | None) -> str | None:
    """The address if it is a web page's, so never `javascript:`, `data:` or a local file."""
    return url if url and url[:8].lower().startswith(("http://", "https://")) else None
