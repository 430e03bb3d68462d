"""Answers corpus entries from standard input with real Python and Pydantic. See test/pydantic/corpus.ts."""

import decimal
import json
import sys
import types
import warnings

import pydantic

assert pydantic.VERSION == "2.12.5" and sys.version_info[:2] == (3, 12)
warnings.simplefilter("ignore")
output, sys.stdout = sys.stdout, sys.stderr


def load_module(source):
    decimal.setcontext(decimal.Context())
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    exec(compile(source, "task", "exec", dont_inherit=True), module.__dict__)
    return module


def evaluate_expression(source, expression):
    try:
        return repr(load_module(f"{source}\nanswer = {expression}\n").answer)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def validate_reply(model, reply):
    try:
        model.model_validate(json.loads(reply))
        return "ok"
    except pydantic.ValidationError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def evaluate_entry(model, source, inputs):
    if model == "python":
        return [evaluate_expression(source, expression) for expression in inputs]
    try:
        loaded = getattr(load_module(source), model)
        loaded.model_rebuild(_parent_namespace_depth=0)
    except Exception:
        return ["load error"] * len(inputs)
    return [validate_reply(loaded, reply) for reply in inputs]


json.dump([evaluate_entry(**entry) for entry in json.load(sys.stdin)], output)
