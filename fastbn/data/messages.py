"""Where the pickles of release 0.1.0 look for a Dataset's notes."""

from fastbn.tables.messages import Note as Note
