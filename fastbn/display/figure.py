"""The class of fastbn's figures, apart from the plots so that they can be imported without matplotlib."""

from io import BytesIO

from matplotlib.figure import Figure


class Plot(Figure):
    """A figure that displays itself in a notebook, which a plain one does only once pyplot is in use."""

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()
