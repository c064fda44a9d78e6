"""Gives each of a kernel's registers and variables its place, and reads operands."""

import re
from collections import ChainMap
from dataclasses import dataclass

from samebits.running.simulator.ptx import Module, RefusedError, Registers, Variable

SPACES = {
    None: "kGeneric",
    "global": "kGlobal",
    "shared": "kShared",
    "local": "kLocal",
    "param": "kParam",
    "const": "kConst",
}
_SINK = "r[0]"
_SPECIAL = {
    **{
        f"%{name}.{i}": f"t.{name}.{i}"
        for name in ("tid", "ntid", "ctaid", "nctaid")
        for i in "xyz"
    },
    "%laneid": "t.lane",
    "%lanemask_eq": "1u << t.lane",
    "%lanemask_lt": "(1u << t.lane) - 1",
    "%lanemask_le": "(2u << t.lane) - 1",
    "%lanemask_gt": "~1u << t.lane",
    "%lanemask_ge": "~0u << t.lane",
    "WARP_SZ": "kWarpSize",
}


@dataclass(frozen=True)
class _Register:
    code: str
    is_narrow: bool


@dataclass(frozen=True)
class _Address:
    code: str
    space: str


class Symbols:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._names: ChainMap[str, _Register | _Address] = ChainMap()
        self._slots: dict[_Register, int] = {}
        self._declared = 0
        self.sizes = {"shared": 0, "local": 0, "param": 0}
        self.constants = bytearray()

    @property
    def register_count(self) -> int:
        return len(self._slots) + 1

    def begin_function(self, params: list[Variable]) -> None:
        """It has registers and a frame of its own. Its parameters are in its caller's frame."""
        self._names = ChainMap({}, self._names.maps[-1])
        self._slots = {}
        self.sizes["local"] = 0
        for number, param in enumerate(params):
            self._names[param.name] = _Address(f"params[{number}]", "local")

    def open_scope(self) -> None:
        self._names = self._names.new_child()

    def close_scope(self) -> None:
        self._names = self._names.parents

    def declare_registers(self, registers: Registers) -> None:
        for name in registers.names:
            self._declared += 1
            self._names[name] = _Register(str(self._declared), "64" not in registers.type)

    def declare(self, variable: Variable) -> int:
        """Returns its offset in its space."""
        offset = -(-self.sizes[variable.space] // variable.align) * variable.align
        self.sizes[variable.space] = offset + variable.width * variable.count
        code = f"frame + {offset}" if variable.space == "local" else str(offset)
        self._names[variable.name] = _Address(code, variable.space)
        return offset

    def is_local(self, address: str) -> bool:
        base = self._names.get(re.split(r"[][+]", address)[1])
        return isinstance(base, _Address) and base.space == "local"

    def target(self, operand: str) -> str:
        if operand == "_":
            return _SINK
        register = self._names.get(operand)
        if not isinstance(register, _Register):
            raise RefusedError(f"the destination {operand}")
        # Only registers that are used get a slot, since each block poisons them all.
        return f"r[{self._slots.setdefault(register, len(self._slots) + 1)}]"

    def value(self, operand: str, type: str = "b64") -> str:
        """C++ for the operand's bits."""
        if operand.startswith("!") and type == "pred":
            return f"~{self.value(operand[1:], type)}"
        if isinstance(self._names.get(operand), _Register):
            return self.target(operand)
        if operand in _SPECIAL:
            return f"u64({_SPECIAL[operand]})"
        if re.fullmatch(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}", operand):
            if type[1:] == str(4 * len(operand[2:])):
                return f"0x{operand[2:]}ul"
        elif re.fullmatch(r"-?(?:0|[1-9]\d*|0[xX][0-9a-fA-F]+)U?", operand):
            if "f" not in type:
                return f"{int(operand.rstrip('U'), 0) % 2**64}ul"
        elif re.fullmatch(r"[A-Za-z_$][\w$]*", operand):
            return f"u64({self._address(operand).code})"
        raise RefusedError(f"the operand {operand}, as {type}")

    def address(self, operand: str, space: str | None) -> str:
        found = re.fullmatch(r"\[([%\w$]+)(?:\+(-?\d+))?\]", operand)
        if found is None:
            raise RefusedError(f"the address {operand}")
        base = self._names.get(found[1])
        total = f"{self.value(found[1])} + {found[2] or 0}l"
        if isinstance(base, _Register):
            return f"u32({total})" if base.is_narrow else total
        if space is None and not found[1].isdigit():
            return f"Window({SPACES[self._address(found[1]).space]}) + {total}"
        return total

    def _address(self, name: str) -> _Address:
        if name not in self._names:
            self._names.maps[-1][name] = self._adopt(self._module.variable(name))
        address = self._names[name]
        assert isinstance(address, _Address)
        return address

    def _adopt(self, variable: Variable) -> _Address:
        """Places a variable of the module's. Those in global memory are taken to be read-only."""
        if variable.space == "shared":
            return _Address(
                "kSharedBytes" if variable.is_extern else str(self.declare(variable)), "shared"
            )
        values = re.findall(r"[^\s{},]+", variable.values)
        if variable.is_extern or not values or not all(re.fullmatch(r"-?\d+", v) for v in values):
            raise RefusedError(f"the variable {variable.name}, whose value it cannot know")
        self.constants += bytes(-len(self.constants) % variable.align)
        offset = len(self.constants)
        data = b"".join(
            (int(v) % 256**variable.width).to_bytes(variable.width, "little") for v in values
        )
        self.constants += data.ljust(variable.width * variable.count, b"\0")
        if variable.space == "global":
            return _Address(f"Window(kConst) + {offset}", "global")
        return _Address(str(offset), "const")
