"""OpenEnv's own server, hosting an environment that echoes each action.

Usage: openenv_echo.py PORT WORKERS async|plain
"""

import os
import sys
from typing import Any

import uvicorn
from fastapi import FastAPI
from openenv.core.env_server import Action, Environment, Observation, State, create_app

MAX_SESSIONS = 16_384


class EchoAction(Action):
    message: str


class EchoObservation(Observation):
    message: str = ""


class Echo(Environment[EchoAction, EchoObservation, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed: int | None = None, episode_id: str | None = None, **kwargs: Any) -> EchoObservation:
        return EchoObservation()

    def step(self, action: EchoAction, timeout_s: float | None = None, **kwargs: Any) -> EchoObservation:
        return EchoObservation(message=action.message)

    @property
    def state(self) -> State:
        return State()


class AsyncEcho(Echo):
    """The best case. Without these methods, the server dispatches every request to a thread."""

    async def reset_async(
        self, seed: int | None = None, episode_id: str | None = None, **kwargs: Any
    ) -> EchoObservation:
        return self.reset()

    async def step_async(self, action: EchoAction, timeout_s: float | None = None, **kwargs: Any) -> EchoObservation:
        return self.step(action)


def create_async_app() -> FastAPI:
    return create_app(AsyncEcho, EchoAction, EchoObservation, max_concurrent_envs=MAX_SESSIONS)


def create_plain_app() -> FastAPI:
    return create_app(Echo, EchoAction, EchoObservation, max_concurrent_envs=MAX_SESSIONS)


if __name__ == "__main__":
    port, workers, style = sys.argv[1:]
    os.environ["ENABLE_WEB_INTERFACE"] = "false"
    # uvicorn uses uvloop automatically if it is installed, but OpenEnv does not depend on it.
    uvicorn.run(
        f"openenv_echo:create_{style}_app",
        factory=True,
        host="127.0.0.1",
        port=int(port),
        workers=int(workers),
        access_log=False,
        log_level="warning",
        ws_per_message_deflate=False,
        ws_ping_interval=None,
        # On a busy machine the imports exceed the default timeout, and uvicorn kills the worker.
        timeout_worker_healthcheck=120,
    )
