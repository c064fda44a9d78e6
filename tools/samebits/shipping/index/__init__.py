"""Keeps a static package index of validated wheels, serves it, and uploads to other indexes."""
