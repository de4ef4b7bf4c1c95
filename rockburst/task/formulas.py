"""Derived features as arithmetic. A formula is parsed and walked, and never run as code."""

import ast
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from rockburst.errors import UserError

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
}
FUNCTIONS = {"abs": np.abs, "exp": np.exp, "log": np.log, "sqrt": np.sqrt}
MAX_LENGTH = 300


def evaluate(formula: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """Work out a formula for each row. It is NaN where it has no value, as after dividing by 0."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name in columns:
                return columns[name]
            case ast.Name(name):
                raise UserError(
                    f"The formula {formula!r} names {name}, which is none of {', '.join(columns)}."
                )
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.UnaryOp(operator, operand) if type(operator) in OPERATORS:
                return OPERATORS[type(operator)](value(operand))
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return OPERATORS[type(operator)](value(left), value(right))
            case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
                return FUNCTIONS[name](value(argument))
        raise _not_arithmetic(formula)

    with np.errstate(all="ignore"):
        values = value(_parse(formula))
    return np.where(np.isfinite(values), values, np.nan)


def names_in(formula: str) -> set[str]:
    """List the quantities that a formula reads."""
    names = {node.id for node in ast.walk(_parse(formula)) if isinstance(node, ast.Name)}
    return names - FUNCTIONS.keys()


def ratio_of(formula: str) -> tuple[str, str] | None:
    """Give the numerator and the denominator, if the formula only divides one name by another."""
    match _parse(formula):
        case ast.BinOp(ast.Name(numerator), ast.Div(), ast.Name(denominator)):
            return numerator, denominator
    return None


@cache
def _parse(formula: str) -> ast.expr:
    """Parse a formula into a syntax tree, with ^ as a power. Refuse one that is too long."""
    if len(formula) > MAX_LENGTH:
        raise UserError(f"A formula may have {MAX_LENGTH} characters, not {len(formula):,}.")
    try:
        return ast.parse(formula.strip().replace("−", "-").replace("^", "**"), mode="eval").body
    except SyntaxError:
        raise _not_arithmetic(formula) from None


def _not_arithmetic(formula: str) -> UserError:
    """Make the error that refuses a formula, and lists what a formula may hold."""
    return UserError(
        f"The formula {formula!r} is not arithmetic. It may hold names, numbers, brackets, "
        f"+ - * / ^ and {', '.join(FUNCTIONS)}."
    )
