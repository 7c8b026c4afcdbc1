"""Benchmarks. Run one from the top folder: python -m benchmarks.NAME"""
