"""The floor: ask the model, run its command, and keep nothing. Usage: bare_loop.py URL TASK"""

import json
import subprocess
import sys
import urllib.request

url, task = sys.argv[1:]
messages = [{"role": "user", "content": task}]
tools = [{"type": "function", "function": {"name": "bash"}}]
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
while True:
    body = json.dumps({"model": "gpt-4o", "messages": messages, "tools": tools}).encode()
    with opener.open(f"{url}/chat/completions", body) as response:
        messages.append(json.load(response)["choices"][0]["message"])
    if not messages[-1].get("tool_calls"):
        break
    call = messages[-1]["tool_calls"][0]
    command = json.loads(call["function"]["arguments"])["command"]
    output = subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout
    messages.append({"role": "tool", "tool_call_id": call["id"], "content": output})
