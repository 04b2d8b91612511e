"""The project file's formats, in order. A file records by these names which ones it has had."""

from sqlite_utils import Migrations

from puzzlebox.core.project.formats import (
    format_1,
    format_2,
    format_3,
    format_4,
    format_5,
    format_6,
    format_7,
)

APPLICATION_ID = int.from_bytes(b"PZBX")

migrations = Migrations("puzzlebox")
migrations(name="m001_tables")(format_1.create_tables)
migrations(name="m002_typed_trials")(format_2.type_the_trials)
migrations(name="m003_built_designs")(format_3.allow_built_designs)
migrations(name="m004_figure_editor")(format_4.arrange_figures_in_rows)
migrations(name="m005_second_rater")(format_5.add_a_second_rater)
migrations(name="m006_picture_sets")(format_6.add_thumbnails)
migrations(name="m007_gaps")(format_7.mark_gaps)
