"""The signatures of the JDK's methods that find, create and call things by name."""

from cpscan.store.index import signatures

_NAME, _CLASS, _OBJECT = "Ljava/lang/String;", "Ljava/lang/Class;", "Ljava/lang/Object;"
_LOADER, _SERVICES = "Ljava/lang/ClassLoader;", "Ljava/util/ServiceLoader;"

FOR_NAME = signatures([("forName", f"({_NAME}){_CLASS}")])
LOOKUPS = signatures([("forName", f"({_NAME}Z{_LOADER}){_CLASS}"), ("loadClass", f"({_NAME}){_CLASS}")])
SERVICE_LOADS = signatures([("load", f"({_CLASS}){_SERVICES}"), ("load", f"({_CLASS}{_LOADER}){_SERVICES}")])
METHOD_INVOKE = signatures([("invoke", f"({_OBJECT}[{_OBJECT}){_OBJECT}")])
CLASS_NEW_INSTANCE = signatures([("newInstance", f"(){_OBJECT}")])
CONSTRUCTOR_NEW_INSTANCE = signatures([("newInstance", f"([{_OBJECT}){_OBJECT}")])
