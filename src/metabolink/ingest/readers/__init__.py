"""Parts that several sources' readers share, and the parts of the reader of users' tables."""
