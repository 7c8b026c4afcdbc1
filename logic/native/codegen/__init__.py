"""From a plan to native code, through LLVM."""
