"""Made-up GKG rows, and a stand-in for GDELT's feed."""

import hashlib
import io
import zipfile

from demo.web import Reply

BERLIN = "4#Berlin, Berlin, Germany#GM#GM16#16538#52.5#13.4#-1746443#120"
PARIS = "4#Paris, France#FR#FRA8#16282#48.8#2.3#-1456928#300"
TONE = "-2.5,1.5,4,5.5,20,0.5,300"


def row(url, date="20240301000000", themes="TAX,10;PROTEST,50;TAX,90", places=BERLIN, tone=TONE, **by_column):
    cells = [""] * 27
    cells[:5] = f"{date}-1", date, "1", "post.example", url
    cells[8], cells[10], cells[15] = themes, places, tone
    for name, value in by_column.items():
        cells[int(name.removeprefix("c"))] = value
    return "\t".join(cells) + "\n"


def zipped(text, name="slot.gkg.csv"):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return output.getvalue()


class StandInFeed:
    def __init__(self, web):
        self.web, self.url = web, web.url("127.0.0.1/gdeltv2/")

    def serve(self, name, *replies):
        self.web.add(f"127.0.0.1/gdeltv2/{name}", *replies)

    def publish(self, stamp, rows, translated=False, exists=True):
        name, body = f"{stamp}{'.translation' * translated}.gkg.csv.zip", zipped("".join(rows))
        self.serve(name, Reply(body) if exists else Reply(status=404))
        entry = f"{len(body)} {hashlib.md5(body).hexdigest()} http://feed.invalid/gdeltv2/"
        self.serve(f"lastupdate{'-translation' * translated}.txt", f"{entry}{stamp}.export.CSV.zip\n{entry}{name}\n")
        return body

    def downloads(self):
        return [hit.path.split("/")[-1][:14] for hit in self.web.hits if hit.path.endswith(".zip")]
