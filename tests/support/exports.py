"""Write small files and import them in this process."""

import io
import zipfile
from itertools import count

import openpyxl
import pytest

from keykin.ads.importing import Import, import_ads, import_any, import_documents, import_performance, import_queries
from keykin.ads.readers.tables import Options
from keykin.ads.store.ads import read_ads
from keykin.ads.store.performance import performance, read_totals
from keykin.core.errors import KeykinError
from keykin.core.store.database import CATALOGUE

IMPORTS = {
    "any": import_any,
    "ads": import_ads,
    "performance": import_performance,
    "queries": import_queries,
    "documents": import_documents,
}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


class Importer:
    def __init__(self, backend, folder):
        self.store, self.folder, self._numbers = backend.store, folder, count(1)

    def file(self, content):
        """From text, bytes, or a workbook's rows by sheet."""
        path = self.folder / f"file{next(self._numbers)}"
        if isinstance(content, dict):
            workbook = openpyxl.Workbook()
            for name, rows in content.items():
                sheet = workbook.create_sheet(name)
                for row in rows:
                    sheet.append(row)
            workbook.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def __call__(self, kind, *contents, advertiser="acme", options=None, dry_run=False, confined=False, **more):
        run = Import(
            self.store, [self.file(content) for content in contents], options or Options(), dry_run, confined=confined
        )
        return IMPORTS[kind](run, advertiser, **more)

    def refusal(self, kind, *contents, **more):
        with pytest.raises(KeykinError) as refused:
            self(kind, *contents, **more)
        return f"{refused.value} {getattr(refused.value, 'advice', '')}"

    def ads(self, advertiser="acme"):
        return {ad.id: ad for ad in read_ads(self.store, advertiser)}

    def owners(self):
        """Everyone who has a row in any table of the catalogue."""
        tables = [table for table in CATALOGUE.tables.values() if "advertiser" in table.c]
        with self.store.catalogue.read() as connection:
            return {row.advertiser for table in tables for row in connection.execute(table.select())}

    def keywords(self):
        return {name: ad.keywords for name, ad in self.ads().items()}

    def impressions(self, advertiser="acme"):
        return {(row.ad, row.keyword): row.impressions for row in read_totals(self.store, advertiser)}

    def periods(self):
        """The first and last day of each stored row that has an impression."""
        query = performance.select().where(performance.c.impressions > 0).order_by(*performance.primary_key)
        with self.store.catalogue.read() as connection:
            return [(row.first_day, row.last_day) for row in connection.execute(query)]
