class ServiceError(Exception):
    """An executor itself has failed, as opposed to the site that it was to read."""

    def __init__(self, status: int | None, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.status = status  # none if there was no answer
        self.retry_after = retry_after


class ServiceTimeout(ServiceError):
    def __init__(self) -> None:
        super().__init__(None, "it took too long to answer")
