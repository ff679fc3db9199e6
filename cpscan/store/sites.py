"""The instructions of a batch that use the constant pool, and what each does with its constant."""

import numpy as np

from cpscan.formats import bytecode as op
from cpscan.formats.arrays import Array, owners_of, rows_of, starts_of, translate, where
from cpscan.formats.batch import Bodies, require
from cpscan.formats.classfile import Tag
from cpscan.store.index import Use, signature_of
from cpscan.store.reflective import FOR_NAME, LOOKUPS, SERVICE_LOADS
from cpscan.store.symbols import Symbols, table_slots

_USE = np.full(256, -1, np.int8)
_USE[op.GETSTATIC : op.INVOKEINTERFACE + 1] = range(Use.GET_STATIC, Use.INTERFACE + 1)
_USE[[op.NEW, op.CHECKCAST, op.INSTANCEOF]] = Use.NEW, Use.CAST, Use.INSTANCE_OF
_USE[[op.ANEWARRAY, op.MULTIANEWARRAY]] = Use.ARRAY
_USE[[op.LDC, op.LDC_W, op.INVOKEDYNAMIC]] = Use.LITERAL
_IS_SITE = _USE >= 0
_BY_HANDLE_KIND = np.array([
    Use.ARRAY, Use.GET_FIELD, Use.GET_STATIC, Use.PUT_FIELD, Use.PUT_STATIC,
    Use.VIRTUAL, Use.STATIC, Use.SPECIAL, Use.CONSTRUCT, Use.INTERFACE,
], np.int8)  # fmt: skip


class Sites:
    """One row for each instruction that uses a constant, in order."""

    def __init__(self, bodies: Bodies, symbols: Symbols) -> None:
        self.bodies, self.symbols, batch = bodies, symbols, bodies.batch
        self.instruction = where(translate(bodies.opcodes, _IS_SITE))
        self.at, self.opcode = bodies.at.take(self.instruction), bodies.opcodes.take(self.instruction)
        self.body = bodies.body_at(self.at)
        self.owner = bodies.owner.take(self.body)
        self.slot = batch.slot(self.owner, batch.u2(self.at + 1) >> 8 * (self.opcode == op.LDC).view(np.uint8))
        self.use, self.hash = _USE.take(self.opcode), symbols.hash.take(self.slot)
        tags = batch.tags.take(self.slot)
        is_ref = (tags >= Tag.FIELDREF.value) & (tags <= Tag.INTERFACE_METHODREF.value)
        is_sound = (is_ref == (self.use <= Use.INTERFACE.value)) & (tags != Tag.UTF8.value)
        require(is_sound & ((tags == Tag.INVOKE_DYNAMIC.value) == (self.opcode == op.INVOKEDYNAMIC)), self.owner)

        strings = where(tags == Tag.STRING.value)
        self.use[strings] = Use.NAME
        following, next_opcode = (
            np.minimum(strings + 1, len(tags) - 1),
            bodies.opcodes.take(self.instruction[strings] + 1, mode="clip"),
        )
        looked_up = self.in_body_with(LOOKUPS)[self.body[strings]]
        # `loadClass` does not initialise, nor does the longer `forName` unless it is given `true`.
        initialises = ((self.hash[following] == FOR_NAME) & (next_opcode == op.INVOKESTATIC)) | (
            looked_up & (next_opcode == op.ICONST_1)
        )
        for_name, self.lookups = strings[initialises], strings[initialises | looked_up]
        self.use[for_name] = Use.FOR_NAME
        symbols.name_classes_in_strings(self.slot[for_name])
        self.lookups = self.lookups[symbols.type[self.slot[self.lookups]] >= 0]
        literals = where((tags == Tag.CLASS.value) & (self.use == Use.LITERAL.value))
        self.use[literals[self.in_body_with(SERVICE_LOADS)[self.body[literals]]]] = Use.SERVICE

    def in_body_with(self, calls: Array) -> Array:
        found = np.zeros(len(self.bodies.start), bool)
        for signature in calls:
            found[self.body[self.hash == signature]] = True
        return found

    def handles(self) -> tuple[Array, Array, Array]:
        """For the method handles that each invokedynamic takes: its site, the slot of the member, and the use.

        A site that makes a lambda gets its interface as its type, and the use LAMBDA.
        """
        batch, symbols = self.bodies.batch, self.symbols
        classes, at = batch.class_attribute(b"BootstrapMethods")
        counts = batch.u2(at)
        methods, _ = batch.records(at + 2, counts, classes, 4, 2, 2)
        owners, argument_counts = classes.repeat(counts), batch.u2(methods + 2)
        arguments = table_slots(batch, methods + 4, argument_counts, owners)
        is_handle = batch.tags[arguments] == Tag.METHOD_HANDLE.value
        handle_counts = np.bincount(owners_of(argument_counts)[is_handle], minlength=len(methods))

        sites = where(self.opcode == op.INVOKEDYNAMIC)
        first = starts_of(np.bincount(owners, minlength=len(batch.classes)))
        method = first[self.owner[sites]] + batch.u2(batch.offsets[self.slot[sites]] + 1)
        require(method < first[self.owner[sites] + 1], self.owner[sites])

        # LambdaMetafactory takes a method type, a handle and another type; its longer form adds bridges.
        maybe = where((handle_counts[method] == 1) & (argument_counts[method] >= 3))
        types = arguments[starts_of(argument_counts)[method[maybe]]]
        maybe, types = (x[batch.tags[types] == Tag.METHOD_TYPE.value] for x in (maybe, types))
        slots = self.slot[sites[maybe]]
        pairs = batch.operand(slots, 3, Tag.NAME_AND_TYPE)
        symbols.type[slots], self.use[sites[maybe]] = symbols.type[batch.operand(pairs, 3)], Use.LAMBDA
        implemented = signature_of(symbols.hash[batch.operand(pairs, 1)], symbols.hash[batch.operand(types, 1)])
        symbols.hash[slots] = implemented * (argument_counts[method[maybe]] == 3)

        rows, site = rows_of(starts_of(handle_counts), method)
        handles = arguments[is_handle][rows]
        uses = _BY_HANDLE_KIND.take(batch.u1[batch.offsets[handles] + 1], mode="clip")
        return sites[site], batch.operand(handles, 2, Tag.FIELDREF, Tag.INTERFACE_METHODREF), uses
