"""Answers that show themselves: tables, differences, reasons and pictures."""
