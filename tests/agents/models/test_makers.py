import pytest

from countersign.agents.models.makers import FAMILIES, independent, makers_of
from countersign.agents.models.records import Model


@pytest.mark.parametrize(
    ("name", "makers"),
    [
        ("openai/Qwen/Qwen3-235B-A22B", "alibaba"),
        ("openai/qwen2.5-coder", "alibaba"),
        ("ollama/qwq:32b", "alibaba"),
        ("openai/mistral-large-latest", "mistral"),
        ("vertex_ai/codestral-2501", "mistral"),
        ("bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic"),
        ("vertex_ai/claude-opus-4-1@20250805", "anthropic"),
        ("anthropic/glm-4.6", "zhipu"),
        ("azure/o3-mini", "openai"),
        ("groq/openai/gpt-oss-120b", "openai"),
        ("gpt-5", "openai"),
        ("gemini/gemma-3-27b-it", "google"),
        ("ollama_chat/granite3.3:2b", "ibm"),
        ("openai/SmolLM2-1.7B", "huggingface"),
        ("llamafile/Phi-3-mini", "microsoft"),
        ("bedrock/writer.palmyra-x5-v1:0", "writer"),
        ("openrouter/deepseek/deepseek-r1-distill-llama-70b", "deepseek meta"),
        ("ollama/deepseek-r1:14b", "alibaba deepseek"),
        ("nvidia_nim/nvidia/llama-3.1-nemotron-70b-instruct", "meta nvidia"),
        ("azure/my-deployment", ""),
        ("openai/llama.cpp/default", ""),
        ("huggingface/EleutherAI/gpt-j-6b", ""),
        ("mistral/custom", ""),
        ("openrouter/auto", ""),
    ],
)
def test_makers_by_name(name, makers):
    assert makers_of(Model(name=name)) == set(makers.split())


@pytest.mark.parametrize(
    "spellings",
    [
        ("alibaba", "Alibaba Cloud", "qwen", " Qwen "),
        ("openai", "Open AI", "OpenAI, Inc.", "GPT"),
        ("meta", "Meta AI", "meta-llama", "Facebook"),
        ("mistral", "Mistral AI", "mistralai"),
        ("zhipu", "Z.ai", "GLM"),
        ("xai", "x.AI", "Grok"),
        ("acme", "Acme Labs"),
    ],
)
def test_stated_makers_win_and_are_normalised(spellings):
    assert makers_of(Model(name="claude-opus-4-1", makers=spellings)) == {spellings[0]}


def test_every_maker_can_be_stated_by_its_own_name():
    assert makers_of(Model(name="x", makers=tuple(FAMILIES))) == set(FAMILIES)


def test_independence_needs_known_and_disjoint_makers():
    qwen = Model(name="ollama/qwen3")
    others = ("gpt-5", "groq/deepseek-r1-distill-qwen-32b", "openai/mine")
    assert [independent(qwen, Model(name=name)) for name in others] == [True, False, False]
