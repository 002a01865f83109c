"""The user's sessions at sites."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation


class LoginMethods(BaseConnection):
    @operation()
    def login(
        self,
        url: Annotated[str, Arg("the site, or its sign-in page")],
        *,
        forget: Annotated[bool, Arg("delete the site's session instead")] = False,
        until: Callable[[], bool] | None = None,
    ) -> Path:
        """Sign in to a site in a browser, and keep the session for later requests to it.

        It ends when you close the window, or `until()` is true. Return the session's file, which only you can read.
        """
        from squeal.apps.login import forget_login, log_in

        return self._perform(lambda context: forget_login(url) if forget else log_in(context.job, url, until))
