"""Runs episodes with each of OpenEnv's clients, and prints the responses."""

import asyncio
import json
import sys
from dataclasses import asdict

import httpx
from openenv import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient


def end_episode(server, episode_id):
    body = {"session_id": episode_id}
    return httpx.post(f"{server['base_url']}/end", json=body, headers=server.get("headers")).json()


def run_sync_client(server, reset, actions):
    with GenericEnvClient(**server).sync() as client:
        prompt = client.reset(**reset).observation["messages"]
        steps = [asdict(client.step(action)) for action in actions]
        last = steps[-1] if steps[-1]["done"] else end_episode(server, client.state()["episode_id"])
    return {"prompt": prompt, "observations": [step["observation"] for step in steps], "last": last}


async def run_async_client(server, reset, actions):
    async with GenericEnvClient(**server) as client:
        prompt = (await client.reset(**reset)).observation["messages"]
        steps = [asdict(await client.step(action)) for action in actions]
        last = steps[-1] if steps[-1]["done"] else end_episode(server, (await client.state())["episode_id"])
    return {"prompt": prompt, "observations": [step["observation"] for step in steps], "last": last}


async def run_tool_client(server, reset, actions):
    async with MCPToolClient(**server) as client:
        tools = [tool.name for tool in await client.list_tools()]
        prompt = (await client.reset(**reset)).observation.messages
        results = [await client.call_tool(action["tool_name"], **action["arguments"]) for action in actions]
        last = end_episode(server, (await client.state()).episode_id)
    return {"tools": tools, "prompt": prompt, "results": results, "last": last}


def run_episode(client, **episode):
    try:
        result = {"sync": run_sync_client, "async": run_async_client, "tools": run_tool_client}[client](**episode)
        return asyncio.run(result) if asyncio.iscoroutine(result) else result
    except Exception as error:
        return {"error": repr(error)}


print(json.dumps([run_episode(**episode) for episode in json.loads(sys.argv[1])]))
