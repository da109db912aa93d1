"""Writing batches of records."""

from sqlalchemy import Connection

from schemas.counts import Counts
from schemas.merging import storable
from schemas.records import Batch
from schemas.upserting import Upserts
from schemas.writing_reviews import ReviewWriter
from schemas.writing_threads import ThreadWriter


class Writer:
    """Works within the transaction of a connection. `finish` must come before the commit."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.upserts = Upserts(connection)
        self.counts = self.upserts.counts
        self.threads = ThreadWriter(self.upserts)
        self._reviews = ReviewWriter(self.upserts)

    def add(self, batch: Batch) -> None:
        (site,) = storable([batch.site])
        if self.upserts.privacy.is_forgotten("source", site):
            self.counts.comments.forgotten += len(batch.comments)
            self.counts.reviews.forgotten += len(batch.reviews)
            return
        self.threads.add(site, batch.threads, batch.comments)
        if batch.gone or batch.shown:
            self.threads.mark_gone(site, batch.gone, batch.shown)
        if batch.reviews:
            self._reviews.add(site, batch.reviews, batch.site_guessed)

    def finish(self) -> Counts:
        self.threads.finish()
        return self.counts
