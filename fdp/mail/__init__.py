"""Letters, and their way to an SMTP server or the outbox."""

from fdp.mail.message import Letter
from fdp.mail.postman import Postman

__all__ = ["Letter", "Postman"]
