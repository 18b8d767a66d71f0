"""Streams, XML, sheets and table writers. They know no biology."""
