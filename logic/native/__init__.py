"""The default engine: a plan of loops and tables, translated to native code."""
