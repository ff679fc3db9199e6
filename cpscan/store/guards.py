"""Which sites lie behind a branch, a test of the environment or a handler.

Compilers lay code out in source order, so what a branch decides is a stretch of offsets; no flow graph is built.
"""

import re

import numpy as np

from cpscan.formats import bytecode as op
from cpscan.formats.arrays import Array, KeyTable, distinct, hash_texts, owners_of, spans, translate, where
from cpscan.formats.classfile import Tag
from cpscan.store.index import Guard, Use, signatures
from cpscan.store.reflective import CONSTRUCTOR_NEW_INSTANCE, METHOD_INVOKE
from cpscan.store.sites import Sites

_BRANCH, _GOTO, _SWITCH, _RETURN, _THROW = 1, 2, 3, 4, 5
_FLOW = np.zeros(256, np.uint8)
_FLOW[list(op.CONDITIONAL_BRANCHES)], _FLOW[list(op.RETURNS)] = _BRANCH, _RETURN
_FLOW[[op.GOTO, op.TABLESWITCH, op.LOOKUPSWITCH, op.ATHROW]] = _GOTO, _SWITCH, _SWITCH, _THROW

_INCOMPATIBLE = (
    Guard.IncompatibleClassChangeError | Guard.NoSuchMethodError | Guard.NoSuchFieldError
    | Guard.AbstractMethodError | Guard.IllegalAccessError | Guard.InstantiationError
)  # fmt: skip
_LINKAGE = _INCOMPATIBLE | Guard.NoClassDefFoundError | Guard.VerifyError | Guard.UnsupportedClassVersionError
_CAUGHT = {f"java/lang/{guard.name}": guard for guard in _LINKAGE} | {
    "java/lang/Throwable": Guard.ANY_THROWABLE,
    "java/lang/Error": Guard.ANY_THROWABLE,
    "java/lang/LinkageError": _LINKAGE | Guard.LinkageError,
    "java/lang/IncompatibleClassChangeError": _INCOMPATIBLE,
    "java/lang/ClassFormatError": Guard.UnsupportedClassVersionError | Guard.LinkageError,
    "java/util/ServiceConfigurationError": Guard.ServiceConfigurationError,
    "java/lang/ClassCastException": Guard.RuntimeException,
    "java/lang/SecurityException": Guard.RuntimeException,
}
_CAUGHT_TYPES, _CAUGHT_GUARDS = KeyTable(hash_texts(list(_CAUGHT))), np.array(list(_CAUGHT.values()), np.uint16)
_WRAPPER_TYPES = ("Exception", "ReflectiveOperationException", "reflect/InvocationTargetException")
_WRAPPERS = KeyTable(hash_texts([f"java/lang/{name}" for name in _WRAPPER_TYPES]))
_WRAPPING_CALLS = np.append(METHOD_INVOKE, CONSTRUCTOR_NEW_INSTANCE)
_REFLECTIVE_TYPES = ("Class", "reflect/Method", "reflect/Field", "reflect/Constructor", "invoke/MethodHandle")
_REFLECTIVE = hash_texts([f"Ljava/lang/{name};" for name in _REFLECTIVE_TYPES])
_VERSION_PROPERTIES = KeyTable(hash_texts([f"java.{x}version" for x in ("", "specification.", "class.", "runtime.")]))
_PLATFORM_TEST = re.compile(rb"(?i)version|java|jdk|jre|jvm|^feature$").search
_OTHER_PLATFORM = re.compile(rb"(?i)android|graal").search
_PRESENCE_FIELD = re.compile(rb"(?i)available|present").search
_NEVER_RETURNS = re.compile(rb"(?i)rethrow|propagate|sneakyThrow|^throw|^exit$|^halt$").search
_SCALA_NON_FATAL = signatures([("MODULE$", "Lscala/util/control/NonFatal$;")])[0]
_CLINIT = signatures([("<clinit>", "()V")])[0]
_HANDLER_STEPS = 10  # jumps; a handler that rethrows does so well before


class Guards:
    def __init__(self, sites: Sites) -> None:
        self._sites, self._bodies, self._symbols, self._batch = sites, sites.bodies, sites.symbols, sites.bodies.batch
        self._flow = translate(self._bodies.opcodes, _FLOW)
        self._jumps = where(self._flow != 0)
        self._reach = self._reach_of_jumps()
        self.flags = np.zeros(len(sites.at), np.uint16)
        strings = where(sites.use >= Use.NAME.value)
        self._names = strings[self._symbols.type[sites.slot[strings]] >= 0]  # the strings that name a class
        self._mark_conditional()
        self._mark_handlers()
        self._mark_probes()
        self._mark_tests()
        self._mark_version_checks()

    def _reach_of_jumps(self) -> Array:
        """For each instruction, the offset up to which it can skip code."""
        bodies, batch = self._bodies, self._batch
        at, flow = bodies.at[self._jumps], self._flow[self._jumps]
        body = bodies.body_at(at)
        end = bodies.end[body]
        target = np.where(flow >= _RETURN, end, at + (batch.u2(at + 1) ^ 0x8000) - 0x8000)
        switches = where(flow == _SWITCH)
        at = at[switches]
        target[switches] = at + batch.s4(at + 4 - (at - bodies.start[body[switches]]) % 4)
        reach = np.zeros(len(bodies.at), np.int32)
        reach[self._jumps] = np.clip(target, 0, end)
        return reach

    def _mark_conditional(self) -> None:
        """A site is conditional if some earlier jump reaches past it. Throwing on a bad argument skips nothing."""
        jumps = self._jumps[self._flow[self._jumps] != _THROW]
        furthest = np.append(0, np.maximum.accumulate(self._reach[jumps]))
        followers = np.diff(self._sites.instruction.searchsorted(jumps), prepend=0, append=len(self.flags))
        self.flags |= (furthest.repeat(followers) > self._sites.at) * np.uint16(Guard.CONDITIONAL)

    def _mark_ranges(self, guards: Array, starts: Array, ends: Array, least: Use = Use.GET_STATIC) -> None:
        """Flag the sites between offsets whose use is `least` or a later one."""
        first = self._sites.at.searchsorted(starts)
        counts = np.maximum(self._sites.at.searchsorted(ends) - first, 0)
        sites = spans(first, counts)
        flags = np.broadcast_to(guards, counts.shape).repeat(counts) * (self._sites.use[sites] >= least.value)
        np.bitwise_or.at(self.flags, sites, flags)

    def _mark_branches(self, guard: Guard, sites: Array, within: int, *, true_arm: bool = False) -> None:
        """Flag the arms of the branch that comes within a few instructions of each site."""
        after = self._sites.instruction[sites]
        branches = self._jumps.take(self._jumps.searchsorted(after), mode="clip") if len(self._jumps) else after[:0]
        branches = branches[(self._flow[branches] == _BRANCH) & (branches - after[: len(branches)] <= within)]
        target = self._reach[branches]
        # The instruction that ends the first arm says where the second ends.
        ends = np.maximum(target, self._reach[self._bodies.at.searchsorted(target) - 1])
        starts = self._bodies.at[branches]
        if true_arm:
            jumps_if_true = self._bodies.opcodes[branches] == op.IFNE
            starts, ends = np.where(jumps_if_true, target, starts), np.where(jumps_if_true, ends, target)
        self._mark_ranges(np.array(guard, np.uint16), starts, ends)

    def _returns_boolean(self, sites: Array) -> Array:
        starts, lengths = self._batch.text_spans(self._symbols.ref_texts(self._sites.slot[sites])[1])
        is_boolean: Array = self._batch.u1[starts + lengths - 1] == ord("Z")
        return is_boolean

    def _mark_probes(self) -> None:
        sites, bodies = self._sites, self._bodies
        lookups = sites.lookups[bodies.handler_counts[sites.body[sites.lookups]] > 0]
        self._mark_ranges(np.array(Guard.PROBED, np.uint16), sites.at[lookups] + 1, bodies.end[sites.body[lookups]])
        # As in `if (isPresent("a.B", loader))`.
        calls = np.minimum(self._names[:, None] + np.arange(1, 4), len(sites.use) - 1).ravel()
        calls = calls[(sites.use[calls] == Use.STATIC.value) | (sites.opcode[calls] == op.INVOKESPECIAL)]
        self._mark_branches(Guard.PROBED, calls[self._returns_boolean(calls)], 1)

    def _mark_tests(self) -> None:
        sites, symbols, batch = self._sites, self._symbols, self._batch
        branch = np.append(self._flow == _BRANCH, [False] * 3)
        near = branch[1:-2] | branch[2:-1] | branch[3:]
        rows = where(near.take(sites.instruction) & (sites.use <= Use.INTERFACE.value))
        use = sites.use[rows]
        names, descriptors = symbols.ref_texts(sites.slot[rows])
        starts, lengths = batch.text_spans(descriptors)
        result, is_field = batch.u1[starts + lengths - 1], use <= Use.PUT_FIELD.value
        is_boolean, is_static_field = result == ord("Z"), use == Use.GET_STATIC.value
        is_flag = is_static_field | ((use == Use.STATIC.value) & (lengths == 3))
        tests = is_boolean & is_flag & ~self._plain_state()[sites.slot[rows]]
        tests |= is_static_field & np.isin(symbols.hash[descriptors], _REFLECTIVE)
        fields = where(is_boolean & (use == Use.GET_FIELD.value))
        tests[fields] = symbols.matches(names[fields], _PRESENCE_FIELD)
        flags = where(is_boolean)
        elsewhere = flags[symbols.matches(names[flags], _OTHER_PLATFORM)]  # false on any JVM
        tests[elsewhere] = False
        self._mark_branches(Guard.TESTED, rows[elsewhere], 1, true_arm=True)
        self._mark_branches(Guard.TESTED, rows[tests], 1)
        is_read = (use != Use.PUT_FIELD.value) & (use != Use.PUT_STATIC.value)
        values = where(is_read & (result != ord(";")) & (result != ord("V")) & (is_boolean | is_field | (lengths == 3)))
        self._mark_branches(Guard.TESTED, rows[values[symbols.matches(names[values], _PLATFORM_TEST)]], 3)

    def _mark_version_checks(self) -> None:
        """Whatever is conditional in a method after it reads the JDK's version."""
        sites = self._sites
        names = where(sites.use == Use.NAME.value)
        reads = names[_VERSION_PROPERTIES.find(sites.hash[names]) >= 0]
        after = spans(reads, sites.at.searchsorted(self._bodies.end[sites.body[reads]]) - reads)
        self.flags[after[self.flags[after] & Guard.CONDITIONAL.value > 0]] |= np.uint16(Guard.TESTED)

    def _plain_state(self) -> Array:
        """The slots of static fields that their class sets, but not from anything that it learns of the platform."""
        sites, bodies = self._sites, self._bodies
        probing = np.zeros(len(self._batch.classes), bool)
        probing[sites.owner[self.flags >= Guard.PROBED.value]] = True
        writes = where(sites.use == Use.PUT_STATIC.value)
        value, before = (bodies.opcodes[sites.instruction[writes] - back] for back in (1, 2))
        constant = ((value == op.ICONST_0) | (value == op.ICONST_1)) & (before != op.GOTO)
        in_clinit = self._symbols.member_signatures[bodies.member[sites.body[writes]]] == _CLINIT
        plain = np.zeros(len(self._batch.tags), bool)
        plain[sites.slot[writes]] = True
        learnt = in_clinit & (~constant | (self.flags[writes] != 0))
        plain[sites.slot[writes[learnt | probing[sites.owner[writes]]]]] = False
        return plain

    def _mark_handlers(self) -> None:
        sites, bodies, batch = self._sites, self._bodies, self._batch
        body = owners_of(bodies.handler_counts)
        at = bodies.end[body] + 2 + 8 * spans(np.zeros_like(bodies.end), bodies.handler_counts)
        typed = where(batch.u2(at + 6))
        at, body = at[typed], body[typed]
        types = self._symbols.hash[batch.slot(bodies.owner[body], batch.u2(at + 6), Tag.CLASS)]
        start, end = bodies.start[body], bodies.end[body]
        starts, ends = start + batch.u2(at), np.minimum(start + batch.u2(at + 2), end)
        # In a class that probes, an earlier call in a try block may be a probe that throws.
        probing = np.zeros(len(batch.classes), bool)
        probing[sites.owner[self._names]] = True
        rows = where(probing[bodies.owner[body]])
        self._mark_ranges(np.array(Guard.CONDITIONAL, np.uint16), starts[rows], ends[rows])
        # Reflection wraps what it calls in a checked exception, so catching that guards the classes that are named.
        caught = _CAUGHT_TYPES.find(types)
        wraps = sites.in_body_with(_WRAPPING_CALLS)[body] & (_WRAPPERS.find(types) >= 0)
        rows = where((caught >= 0) | wraps)
        guards = np.where(wraps[rows], np.uint16(Guard.ANY_THROWABLE), _CAUGHT_GUARDS[caught[rows]])
        handlers = bodies.at.searchsorted(np.minimum(start + batch.u2(at + 4), end - 1)[rows])
        holds = self._recover(handlers, guards != Guard.ANY_THROWABLE.value)
        rows, guards = rows[holds], guards[holds]
        for chosen, least in ((~wraps[rows], Use.GET_STATIC), (wraps[rows], Use.LITERAL)):
            self._mark_ranges(guards[chosen], starts[rows[chosen]], ends[rows[chosen]], least)

    def _recover(self, handlers: Array, specific: Array) -> Array:
        """Whether some path from each handler returns. One that names the error may also throw another in its place."""
        sites, bodies, count = self._sites, self._bodies, len(self._bodies.at)
        owner, here, recovers = np.arange(len(handlers)), handlers, np.zeros(len(handlers), bool)
        for _ in range(_HANDLER_STEPS):
            if not len(here) or not len(self._jumps):
                return recovers
            jumps = self._jumps.take(self._jumps.searchsorted(here), mode="clip")
            first = sites.instruction.searchsorted(here)
            counts = np.maximum(sites.instruction.searchsorted(jumps) - first, 0)
            passed, path = spans(first, counts), owners_of(counts)
            calls = where((sites.use[passed] >= Use.VIRTUAL.value) & (sites.use[passed] <= Use.INTERFACE.value))
            names = self._symbols.ref_texts(sites.slot[passed[calls]])[0]
            flow = self._flow[jumps]
            flow[path[calls[self._symbols.matches(names, _NEVER_RETURNS)]]] = _THROW
            flow[path[sites.hash[passed] == _SCALA_NON_FATAL]] = _THROW
            wraps = owner[path[sites.use[passed] == Use.NEW.value]]
            recovers[wraps[specific[wraps]]] = True
            target = bodies.at.searchsorted(self._reach[jumps])
            recovers[owner[(flow == _RETURN) | (flow == _SWITCH) | ((flow == _GOTO) & (target < jumps))]] = True
            taken, fallen = (flow <= _GOTO) & (target > jumps), flow == _BRANCH
            paths = np.concatenate([owner[taken] << 32 | target[taken], owner[fallen] << 32 | jumps[fallen] + 1])
            paths = paths[distinct(paths)[0]]
            paths = paths[~recovers[paths >> 32] & (paths & 0xFFFFFFFF < count)]
            owner, here = paths >> 32, paths & 0xFFFFFFFF
        recovers[owner] = True
        return recovers
