"""Drives a model through a track, by any OpenAI-compatible endpoint that can call tools.

    python -m examples.agents.model audit --model NAME --base-url http://127.0.0.1:11434/v1

The key, if the endpoint needs one, comes from OPENAI_API_KEY. The tools are those that the server
lists over MCP. This script keeps the run's id and secret, so the model never handles them.
"""

import argparse
import json
import os
import sys

from examples.agents.channels import Json, Refused, call_tool, mcp_request, post, run_of
from examples.agents.scripted import summary

_NOT_FOR_THE_MODEL = ("describe", "start", "download")


def play(url: str, track: str, base_url: str, model: str, turns: int, options: Json) -> Json:
    """The receipt. Raises Refused if the model has not submitted within its turns."""
    rules = call_tool(url, f"{track}_describe", {})
    opening = call_tool(url, f"{track}_start", {"agent_name": model, **options})
    run = run_of(opening)
    tools = _tools(url, track, run)
    briefing = {name: rules[name] for name in ("model", "act", "hard_fails") if name in rules}
    briefing |= {name: value for name, value in opening.items() if name not in (*run, "tools")}
    messages: list[Json] = [
        {"role": "system", "content": "Do this task by calling tools. Finish by calling submit."},
        {"role": "user", "content": json.dumps(briefing)},
    ]
    for _ in range(turns):
        request = {"model": model, "messages": messages, "tools": list(tools.values())}
        completion = post(f"{base_url}/chat/completions", request, os.getenv("OPENAI_API_KEY"))
        message = completion["choices"][0]["message"]
        messages.append(message)
        if not message.get("tool_calls"):
            messages.append({"role": "user", "content": "Call a tool, or submit if you are done."})
        for call in message.get("tool_calls") or []:
            name = call["function"]["name"]
            try:
                if name not in tools:
                    raise Refused(f"the tools are {', '.join(tools)}")
                reply = call_tool(url, f"{track}_{name}", _arguments(call) | run)
            except Refused as refusal:
                reply = {"error": str(refusal)}
            if name == "submit" and "error" not in reply:
                return reply
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": json.dumps(reply)}
            )
    raise Refused(f"{model} did not submit within {turns} turns")


def _tools(url: str, track: str, run: Json) -> dict[str, Json]:
    tools = {}
    for tool in mcp_request(url, "tools/list", {})["tools"]:
        owner, _, name = tool["name"].partition("_")
        if owner == track and name not in _NOT_FOR_THE_MODEL:
            schema = tool["inputSchema"]
            schema["properties"] = {k: v for k, v in schema["properties"].items() if k not in run}
            schema["required"] = [field for field in schema["required"] if field not in run]
            function = {"name": name, "description": tool["description"], "parameters": schema}
            tools[name] = {"type": "function", "function": function}
    return tools


def _arguments(call: Json) -> Json:
    """Most endpoints send JSON text, and some the object itself."""
    given = call["function"].get("arguments") or {}
    try:
        arguments = json.loads(given) if isinstance(given, str) else given
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        raise Refused("the arguments are not a JSON object")
    return arguments


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Drive a model through a track.")
    parser.add_argument("track", choices=["orchestration", "audit"])
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url", required=True, help="the endpoint, ending in /v1 as a rule")
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="the dashboard")
    # Level A needs SHA-256 hashes, which a model cannot work out unaided.
    parser.add_argument("--level", choices="BC", default="B", help="orchestration only")
    parser.add_argument("--seed", type=int, help="audit only")
    parser.add_argument("--turns", type=int, default=100, help="the most calls to the model")
    parser.add_argument("--dry-run", action="store_true")
    given = parser.parse_args(words)
    options = {"seed": given.seed} if given.track == "audit" else {"level": given.level}
    url, base_url = given.url.rstrip("/"), given.base_url.rstrip("/")
    options["dry_run"] = given.dry_run
    print(summary(play(url, given.track, base_url, given.model, given.turns, options)))


if __name__ == "__main__":
    try:
        main()
    except (Refused, OSError) as error:
        sys.exit(f"The run stopped: {error}")
