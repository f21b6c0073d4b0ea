import json
from email import message_from_bytes, policy


class Printer:
    async def handle_DATA(self, server, session, envelope):
        subject = message_from_bytes(envelope.content, policy=policy.default)["subject"]
        for recipient in envelope.rcpt_tos:
            print(json.dumps({"to": recipient, "subject": subject}), flush=True)
        return "250 OK"
