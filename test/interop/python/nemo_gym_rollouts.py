"""Runs NeMo Gym's own agent, environment server and session check against `rollmill serve`, with a scripted model."""

import asyncio
import json
import socket
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import uvicorn
from environment_servers.single_agent_turn.app import SingleAgentTurnEnvironmentServerConfig
from environment_servers.single_agent_turn_legacy.app import SingleAgentTurnLegacyEnvironmentServer
from fastapi import FastAPI, Request, Response
from nemo_gym.base_resources_server import ResourcesSeedSessionRequest
from nemo_gym.server_utils import GlobalAIOHTTPAsyncClientConfig, ServerClient, set_global_aiohttp_client
from nemo_gym.testing.session_conformance import check_resources_session_contract
from omegaconf import OmegaConf
from responses_api_agents.simple_agent.app import SimpleAgent, SimpleAgentConfig

Json = dict[str, Any]
HOST = "127.0.0.1"


def create_model_app(calls: list[list[str]]) -> FastAPI:
    """The model makes one of `calls` in each turn, and then sends a plain message."""
    app = FastAPI()

    @app.post("/{path:path}")
    async def create_response(body: Json) -> Json:
        index = sum(item.get("type") == "function_call_output" for item in body["input"])
        if index < len(calls):
            name, arguments = calls[index]
            item = {"type": "function_call", "call_id": f"call{index}", "name": name, "arguments": arguments}
        else:
            content = [{"type": "output_text", "text": "Finished.", "annotations": []}]
            item = {"type": "message", "id": "message", "role": "assistant", "status": "completed", "content": content}
        defaults = {"created_at": 0, "parallel_tool_calls": False, "tool_choice": "auto", "tools": []}
        return {"id": f"response{index}", "object": "response", "model": "scripted", "output": [item], **defaults}

    return app


def check_session_contract(url: str, row: Json) -> None:
    """NeMo Gym's check takes an ASGI application, so it gets a proxy."""
    proxy = FastAPI()

    @proxy.post("/{path}")
    async def forward_request(path: str, request: Request) -> Response:
        headers = {"cookie": request.headers.get("cookie", "")}
        upstream = httpx.post(f"{url}/{path}", content=await request.body(), headers=headers, trust_env=False)
        return Response(upstream.content, upstream.status_code, upstream.headers)

    seed = ResourcesSeedSessionRequest(
        resources_session_id="conformance",
        episode_id={"rollout_id": "0-0"},
        task_id={"taskset": "rollmill", "task_id": "0"},
        task_data=row,
    )
    check_resources_session_contract(proxy, seed, keeps_state=True)


async def run_rollouts(url: str, rows: list[Json], calls: list[list[str]]) -> list[Json]:
    listeners = {name: socket.create_server((HOST, 0)) for name in ("model", "agent", "environment")}
    ports = {name: listener.getsockname()[1] for name, listener in listeners.items()} | {"rollmill": urlsplit(url).port}
    configs = {name: {"name": name, "host": HOST, "port": port, "entrypoint": "app.py"} for name, port in ports.items()}
    server_types = {
        "model": "responses_api_models",
        "agent": "responses_api_agents",
        "environment": "environment_servers",
        "rollmill": "resources_servers",
    }
    references = {name: {"type": server_type, "name": name} for name, server_type in server_types.items()}
    servers = {name: {server_type: {name: configs[name]}} for name, server_type in server_types.items()}
    client = ServerClient(
        head_server_config={"host": HOST, "port": 0},
        global_config_dict=OmegaConf.create({"observability_enabled": True, **servers}),
    )
    agent_config = SimpleAgentConfig(
        **configs["agent"], resources_server=references["rollmill"], model_server=references["model"]
    )
    environment_config = SingleAgentTurnEnvironmentServerConfig(
        **configs["environment"],
        resources_server=references["rollmill"],
        agent_server=references["agent"],
        resources_tool_transports=["direct_http"],
        cleanup_timeout_seconds=60,
    )
    apps = {
        "model": create_model_app(calls),
        "agent": SimpleAgent(config=agent_config, server_client=client).setup_webserver(),
        "environment": SingleAgentTurnLegacyEnvironmentServer(
            config=environment_config, server_client=client
        ).setup_webserver(),
    }
    web_servers = {name: uvicorn.Server(uvicorn.Config(app, log_level="error")) for name, app in apps.items()}
    results = []
    async with asyncio.TaskGroup() as tasks, set_global_aiohttp_client(GlobalAIOHTTPAsyncClientConfig()):
        for name, web_server in web_servers.items():
            tasks.create_task(web_server.serve([listeners[name]]))
        for name in ("agent", "environment"):
            for index, row in enumerate(rows):
                response = await client.post(name, "/run", json=row | {"_ng_task_index": index, "_ng_rollout_index": 0})
                results.append(await response.json())
        for web_server in web_servers.values():
            web_server.should_exit = True
    return results


if __name__ == "__main__":
    plan = json.loads(Path(sys.argv[1]).read_text())
    check_session_contract(plan["url"], plan["rows"][0])
    print(json.dumps(asyncio.run(run_rollouts(**plan))))
