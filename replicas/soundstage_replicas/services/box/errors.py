"""Box's errors."""

from soundstage_replicas.plugin import Reply, json_reply


class BoxError(Exception):
    def __init__(self, status: int, code: str, message: str, **context: object) -> None:
        super().__init__(message)
        self.status, self.code, self.context = status, code, context

    def reply(self, request_id: str) -> Reply:
        context = {"context_info": self.context} if self.context else {}
        body = {"type": "error", "status": self.status, "code": self.code, **context}
        body.update(help_url="http://developers.box.com/docs/#errors", message=str(self), request_id=request_id)
        return json_reply(body, self.status, error=self.code)


def invalid(name: str, message: str = "", reason: str = "invalid_parameter") -> BoxError:
    detail = {"reason": reason, "name": name, "message": message or f"Invalid value for '{name}'."}
    return BoxError(400, "bad_request", "Bad Request", errors=[detail])


def missing(name: str) -> BoxError:
    return invalid(name, f"'{name}' is required", "missing_parameter")


def not_found() -> BoxError:
    return BoxError(404, "not_found", "Not Found")


def denied() -> BoxError:
    return BoxError(403, "access_denied_insufficient_permissions", "Access denied - insufficient permission")
