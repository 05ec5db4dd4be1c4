"""A search's ads and its trend, as files."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse

from config.views.pages import needs
from observations.export import ads_to_export, csv_lines, json_lines, table_lines
from observations.search.query import BadQuery, Filters, TrendQuery
from observations.search.trend import Week, trend
from observations.views.search import asked


@needs("observations.view_ad")
def download(request: HttpRequest, name: str) -> Any:
    try:
        match name:
            case "ads.csv":
                lines = csv_lines(ads_to_export(asked(request.GET, Filters)))
            case "ads.jsonl":
                lines = json_lines(ads_to_export(asked(request.GET, Filters)))
            case "trend.csv":
                lines = table_lines(Week.__annotations__, trend(asked(request.GET, TrendQuery)))
            case _:
                raise Http404
    except BadQuery as error:
        return HttpResponse(str(error), content_type="text/plain; charset=utf-8", status=400)
    kind = "text/csv" if name.endswith(".csv") else "application/x-ndjson"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(lines, content_type=f"{kind}; charset=utf-8", headers=headers)
