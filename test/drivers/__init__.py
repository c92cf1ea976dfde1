"""Tests on real drivers."""
