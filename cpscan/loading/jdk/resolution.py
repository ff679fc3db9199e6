"""The boot layer: which modules are resolved, what each reads, and why a launch would be refused."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.formats.files import real_path
from cpscan.formats.module_info import ModuleDescriptor
from cpscan.formats.names import binary_name, internal_name, package_of
from cpscan.loading.jdk.image import SystemModule
from cpscan.loading.jdk.layout import Jdk
from cpscan.loading.jdk.module_path import ModulePath, packages_of
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import PlacedEntry, Skipped
from cpscan.model.flaws import ModuleRefusal, RefusalKind
from cpscan.model.launch import PathElement, VmOptions

_UNNAMED = "ALL-UNNAMED"


class Module(NamedTuple):
    descriptor: ModuleDescriptor
    places: list[PlacedEntry]  # patches, then the module itself


class BootLayer:
    def __init__(self, jdk: Jdk, vm: VmOptions, scanner: Scanner) -> None:
        self._jdk, self._vm = jdk, vm
        upgrade, path = (ModulePath(paths, scanner, jdk.release) for paths in (vm.upgrade_module_path, vm.module_path))
        self.skipped, self.hidden = upgrade.skipped + path.skipped, upgrade.hidden + path.hidden
        self.refusals = upgrade.refusals + path.refusals
        system = {}
        for entry in jdk.modules:
            place = system[entry.descriptor.name] = PlacedEntry(PathElement(entry.path), entry)
            place.loader, place.module, place.jdk = entry.loader, entry.descriptor, True
        for name, place in [*upgrade.modules.items(), *path.modules.items()]:
            place.loader = system[name].loader if name in system else "app"
        system |= upgrade.modules
        self.hidden += [(system[name], place) for name, place in path.modules.items() if name in system]
        self._visible = {name: Module(x.module, [x]) for name, x in (path.modules | system).items() if x.module}
        for name, patches in vm.patch_modules:
            self._patch(name, [scanner.open(PathElement(real_path(x)), jdk.release) for x in patches])
        added = [name for name in vm.add_modules if not name.startswith("ALL-")]
        added += [vm.main_module] if vm.main_module else []
        if vm.limit_modules:
            kept = {*self._closure(vm.limit_modules, bind=False), *added}
            self._visible = {name: module for name, module in self._visible.items() if name in kept}
        self.modules = self._closure([*added, *self._groups(system, path.modules)], bind=True)
        self.unresolved = [x for name, x in path.modules.items() if name not in self.modules and name not in system]
        self.owners: dict[str, Module] = {}
        self._claim_packages()
        for descriptor, places in self.modules.values():
            if not places[-1].jdk:
                self._check_module(descriptor)
            else:
                self._add_undocumented(descriptor, places)

    def _add_undocumented(self, descriptor: ModuleDescriptor, places: list[PlacedEntry]) -> None:
        """Sends the packages that a module cannot read to its stand-in, which no listing shows."""
        entry = places[-1].entry
        if not isinstance(entry, SystemModule) or entry.undocumented is None:
            return
        rest = PlacedEntry(PathElement(entry.path), entry.undocumented)
        rest.loader, rest.module, rest.jdk = entry.loader, entry.descriptor, True
        rest.java_release = self._jdk.release
        searched = Module(descriptor, [*places[:-1], rest])
        for package in entry.undocumented.packages:
            if self.owners[package].places is places:
                self.owners[package] = searched

    def _patch(self, name: str, opened: list[PlacedEntry | Skipped]) -> None:
        if name not in self._visible:
            return
        self.skipped += [patch for patch in opened if isinstance(patch, Skipped)]
        descriptor, places = self._visible[name]
        patches = [patch for patch in opened if isinstance(patch, PlacedEntry)]
        added = packages_of(file for patch in patches for file in patch.entry.files)
        descriptor = replace(descriptor, packages=tuple(dict.fromkeys((*(descriptor.packages or ()), *added))))
        for patch in patches:
            patch.loader, patch.module = places[-1].loader, descriptor
        self._visible[name] = Module(descriptor, patches + places)

    def _groups(self, system: Iterable[str], on_path: Iterable[str]) -> Iterator[str]:
        """The roots that are not named one by one."""
        asked = set(self._vm.add_modules)
        for name in filter(self._visible.__contains__, system):
            module = self._visible[name].descriptor
            exports_api = not all(module.exports.values())
            by_default = exports_api and (not self._vm.main_module or "ALL-DEFAULT" in asked)
            if module.resolved_by_default and (by_default or "ALL-SYSTEM" in asked):
                yield name
        if "ALL-MODULE-PATH" in asked:
            yield from filter(self._visible.__contains__, on_path)

    def _closure(self, roots: Iterable[str], *, bind: bool) -> dict[str, Module]:
        resolved: dict[str, Module] = {}
        pending: list[tuple[str, Module | None]] = [(name, None) for name in ("java.base", *roots)]
        providers: dict[str, list[str]] = {}
        for name, (descriptor, _) in self._visible.items():
            for service in descriptor.provides if descriptor.resolved_by_default else ():
                providers.setdefault(service, []).append(name)
        for name, user in pending:
            if name in resolved:
                continue
            if name not in self._visible:
                message = f"Module {name} not found" + (f", required by {user.descriptor.name}" if user else "")
                entries = (user.places[-1].path,) if user else ()
                self.refusals.append(ModuleRefusal("module-not-found", "FindException", message, entries))
                continue
            module = resolved[name] = self._visible[name]
            needed = list(module.descriptor.requires)
            if module.descriptor.automatic:
                needed += [other for other, (descriptor, _) in self._visible.items() if descriptor.automatic]
            if bind:
                needed += [other for service in module.descriptor.uses for other in providers.get(service, ())]
            pending += [(other, module) for other in needed]
        return dict(sorted(resolved.items()))

    def _claim_packages(self) -> None:
        split: dict[tuple[str, str], list[str]] = {}
        for name, module in self.modules.items():
            for package in module.descriptor.packages or ():
                if (first := self.owners.setdefault(package, module)) is not module:
                    split.setdefault((first.descriptor.name, name), []).append(package)
        for (one, other), packages in split.items():
            # The resolver objects if some module sees both; if none does, the layer refuses them.
            seen = any(
                self._sees(reader, one, package) and self._sees(reader, other, package)
                for reader, _ in self.modules.values()
                for package in packages
            )
            throws = "ResolutionException" if seen else "LayerInstantiationException"
            message = f"Package {binary_name(packages[0])} in both module {one} and module {other}"
            self._refuse("split-package", throws, message, (one, other), packages)

    def _check_module(self, module: ModuleDescriptor) -> None:
        """What else the JVM asks of a module that is not its own."""
        for package in module.packages or ():
            if f"{package}/".startswith("java/") and self.modules[module.name].places[-1].loader == "app":
                message = f"Prohibited package name: {binary_name(package)}"
                self._refuse("invalid-module", "LayerInstantiationException", message, [module.name])
                break
        if module.automatic:
            return
        for package in dict.fromkeys(map(package_of, (*module.uses, *module.provides))):
            owner = self.owners.get(package)
            if not (owner and self._sees(module, owner.descriptor.name, package)):
                message = f"Module {module.name} does not read a module that exports {binary_name(package)}"
                self._refuse("service-not-read", "ResolutionException", message, [module.name])
        # Each cycle is reported once, from the first of its names.
        paths, seen = [[module.name]], set()
        for path in paths:
            for name in self._required(self.modules[path[-1]].descriptor):
                if name == module.name:
                    message = f"Cycle detected: {' -> '.join([*path, name])}"
                    self._refuse("cycle", "ResolutionException", message, path)
                elif name > module.name and name not in seen:
                    seen.add(name)
                    paths.append([*path, name])

    def _refuse(
        self, kind: RefusalKind, throws: str, message: str, modules: Iterable[str], packages: Iterable[str] = ()
    ) -> None:
        places = [self.modules[name].places[-1] for name in modules]
        entries = [place.entry for place in places if not place.jdk]
        classes = (name for package in packages for entry in entries for name in entry.packages.get(package, ()))
        self.refusals.append(ModuleRefusal(kind, throws, message, tuple(x.path for x in places), tuple(classes)))

    def _sees(self, reader: ModuleDescriptor, name: str, package: str) -> bool:
        """As the resolver has it, to which neither an opening nor an option counts."""
        target = self.modules[name].descriptor
        targets = () if target.automatic else target.exports.get(package)
        exported = targets is not None and (not targets or reader.name in targets)
        return name == reader.name or (exported and (reader.automatic or name in self._read_by(reader)))

    def _exports(self, module: ModuleDescriptor, package: str, reader: str | None) -> bool:
        grants = [table[package] for table in (module.exports, module.opens) if package in table]
        return module.open or any(not targets or reader in targets for targets in grants)

    def _required(self, module: ModuleDescriptor) -> list[str]:
        return [name for name in (*module.requires, *module.requires_static) if name in self.modules]

    def _read_by(self, reader: ModuleDescriptor) -> list[str]:
        read = self._required(reader)
        for name in read:
            through = self.modules[name].descriptor
            implied = [x for x, y in self.modules.items() if y.descriptor.automatic] if through.automatic else []
            read += [x for x in (*through.transitive, *implied) if x not in read and x in self.modules]
        return read

    def reads(self, reader: ModuleDescriptor | None, target: ModuleDescriptor | None) -> bool:
        """For two different modules. None is the unnamed module, which reads every other."""
        if reader is None:
            return True
        name = target.name if target else _UNNAMED
        return reader.automatic or f"{reader.name}={name}" in self._vm.add_reads or name in self._read_by(reader)

    def denial(self, reader: ModuleDescriptor | None, target: ModuleDescriptor | None, package: str) -> str | None:
        """Why code in `reader` may not use a public class of `target`; None is the unnamed module."""
        if (reader and reader.name) == (target and target.name):
            return None
        who = f"module {reader.name}" if reader else "unnamed module"
        if not self.reads(reader, target):
            return f"{who} does not read " + (f"module {target.name}" if target else "unnamed module")
        if target is None or self._exports(target, package, reader.name if reader else None):
            return None
        granted = f"{target.name}/{package}={reader.name if reader else _UNNAMED}"
        if internal_name(granted) in map(internal_name, self._vm.add_exports):
            return None
        if reader is None and package in self._jdk.open_to_class_path:
            return None
        return f"module {target.name} does not export {binary_name(package)} to {who}"
