"""deepagents on a local shell, with its SQLite checkpointer. Usage: deep_agent.py URL TASK DATABASE"""

import sys

from deepagents import create_deep_agent
from deepagents.backends import LocalShellBackend
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver

url, task, database = sys.argv[1:]
model = ChatOpenAI(model="gpt-4o", base_url=url, api_key="none")
shell = LocalShellBackend(root_dir=".", virtual_mode=True, inherit_env=True)
with SqliteSaver.from_conn_string(database) as saver:
    agent = create_deep_agent(model=model, backend=shell, checkpointer=saver)
    settings = {"configurable": {"thread_id": "1"}, "recursion_limit": 100_000}
    agent.invoke({"messages": [{"role": "user", "content": task}]}, settings)
