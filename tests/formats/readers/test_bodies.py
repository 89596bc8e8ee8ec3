import numpy as np
import pytest

from particles.formats.readers import arrays
from particles.formats.readers.bodies import read_bodies
from tests.scene.makers import CSV, npy, npz, ply, refusal

TABLE = np.array([[1.5, 2, 3, 0.25, 0, -1, 10], [-4, 5, 6, 0, 1e-3, 0, 2000.5]])
NAMES = "x y z vx vy vz mass"
SAME = {
    "plain.csv": CSV,
    "excel.csv": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.txt": CSV.replace(",", "\t").encode("utf-16"),
    "european.csv": "sep=;\n" + CSV.replace(",", ";").replace(".", ",").replace("2000", "2.000"),
    "titled.csv": "My bodies,,,\n,,,\n" + CSV.replace("\n", ",,\n,,,\n"),
    "quoted.csv": CSV.replace("2000.5", '"2,000.5"').replace("-4", "−4"),
    "savetxt.txt": "# " + CSV.replace(",", "  "),
    "reordered.csv": 'Name,Mass (kg),VZ,Vel_Y,vx, Z ,Y,Pos X\n"a, b",10,-1,0,.25,3,2,1.5\nc,2000.5,0,1E-3,0,6,5,-4',
    "far down.csv": "Bodies by x and y\n" + "X= 1.5 Y= 2.5\n" * 500 + CSV,
    "marked.txt": CSV.replace("mass\n", "mass,\n*****\n$$SOE\n") + "$$EOE\nSome words, and more, 1, 2\n",
    "markdown.txt": "".join(f"| {row.replace(',', ' | ')} |\n" for row in CSV.replace("s\n", "s\n---,:--\n").split()),
    "repeated.csv": CSV.replace("10\n", "10\nx,y,z,vx,vy,vz,mass\n#note\n# it's 5\" wide\n"),
    "total.csv": "name," + CSV.replace("\n", "\na,", 2) + "Total,-2.5,7,9,0.25,0.001,-1,2010.5\nAverage:,,,,,,,1005\n",
    "total in x.csv": CSV + "SUM,,,,,,2010.5\n",
    "a.npy": npy(TABLE),
    "named.npy": npy(np.rec.fromarrays(TABLE.T, names=NAMES.upper().split())),
    "a.npz": npz(position=TABLE[:, :3], velocity=TABLE[:, 3:6], mass=TABLE[:, 6], notes=np.array([None])),
    "a.ply": ply(TABLE, [], "binary_little_endian", NAMES),
}


def table(bodies):
    return np.column_stack([bodies.position, bodies.velocity, bodies.mass])


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_bodies(write, name):
    expected = TABLE.astype(np.float32).astype(float) if name == "a.ply" else TABLE
    np.testing.assert_array_equal(table(read_bodies(write(name, SAME[name]))), expected, strict=True)


@pytest.mark.parametrize(
    "content",
    [
        "x [mm],y (km),vx [km/h],Mass (g)\n1500,0.002,36,250\n",
        "x,y,vx,mass\nmm,km,km/h,g\n1500,0.002,36,250\n",
        "x;y;vx;mass\n[cm];(m);m s⁻¹;\n150;2;10;0,25\n",
        "# x y vx mass\n# mm m cm/s g\n1500 2 1000 250\n",
        "x [mm]  y [m]  vx [km s-1]  m [10^-3 kg]\n1500 2 0.01 250\n",
        "x_mm,y / µm,vx_km_h,mass in grams,x_err\n1500,2e6,36,250,7\n",
        "x,y,vx,mass,x_mm\n1.5,2,10,0.25,7\n",
        "x,y,vx,mass（g）\n１．５,+2,10.,250\n",
        "x,y,vx,m_kg,M_G\n1.5,2,10,.25,7\n",
    ],
    ids=range(9),
)
def test_units_are_converted_to_si(write, content):
    np.testing.assert_allclose(table(read_bodies(write("a.csv", content))), [[1.5, 2, 0, 10, 0, 0, 0.25]], rtol=1e-12)


def test_si_sizes_keep_every_digit(write):
    bodies = read_bodies(write("a.csv", "x,y [au],mass\n149597870700.25,1,1.98841e30\n"))
    assert table(bodies).tolist() == [[149597870700.25, 149597870700, 0, 0, 0, 0, 1.98841e30]]


@pytest.mark.parametrize("rows", ["0,0 1,0 0,1 1,1", "0,0 1,1 2,2 3,3", "-1,-2 3,1 -2,1 0,0"])
def test_a_last_particle_that_is_a_sum_by_chance_stays(write, rows):
    assert len(read_bodies(write("a.csv", "\n".join(["x,y", *rows.split()]))).position) == 4


def test_what_is_left_out_is_at_rest_with_a_mass_of_one(write):
    assert table(read_bodies(write("a.csv", "y,x\n1,2\n"))).tolist() == [[2, 1, 0, 0, 0, 0, 1]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "title\nx,Y\n1,2\n\n3,oops\n", "row 5, column 2 (Y): 'oops' isn't a number"),
        ("a.csv", "x,y\n1,2\nnan,2\n", "row 3, column 1 (x): 'nan' isn't a finite"),
        ("a.csv", "x,y,z\n1,2,3\n1,2", "row 3, column 3 (z): the cell is empty"),
        ("a.csv", "x,y\n1,5,2,5\n", "line 2: has 4 cells under 2 headings"),
        ("a.csv", 'x,y\n"1,234",2\n', "decimals or thousands"),
        ("a.csv", "x;y\n1,5;2.125\n", "other cells have decimal commas"),
        ("a.csv", "x,y\n1,\x1b[2J\n", "'?[2J' isn't a number"),
        ("a.csv", "x,y,X\n1,2,3\n", "two columns both mean 'x'"),
        ("a.csv", "x [furlong],y\n1,2\n", "row 1, column 1 (x [furlong]): 'furlong' isn't a known unit of length"),
        ("a.csv", "x,y\nm,kg\n1,2\n", "row 2, column 2 (y): 'kg' isn't a known unit of length"),
        ("a.csv", "x [mm],y\ncm,m\n1,2\n", "'cm' isn't the heading's unit"),
        ("a.csv", "x,y\n1,2\n3,4.5\n5,7\n9,13.5\n", "row 5 is the sum of the rows above"),
        ("a.csv", "1,2,3\n", "Add a row of headings"),
        ("a.csv", "x,y\n# a note, ignored\n1,2\n#DIV/0!,2\n", "row 4, column 1 (x): '#DIV/0!' isn't a number"),
        ("a.csv", "x,y,z\n", "no rows of numbers"),
        ("a.csv", "x,y,mass\n1,2,1\n1,2,-1\n", "particle 2 is negative"),
        ("a.npy", npy(np.zeros((4, 5))), "shape is (4, 5)"),
        ("a.npy", npy([[0, 0, 0], [0, np.inf, 0]]), "position of particle 2 holds inf"),
        ("a.npz", npz(points=TABLE), "no array named 'position'"),
        ("a.npz", npz(position=TABLE[:, :3], mass=[1]), "must be (2,)"),
        ("a.npz", npz(position=np.array([None])), "pickled"),
        ("a.npz", SAME["a.npz"][:-30], "damaged"),
    ],
    ids=range(22),
)
def test_bad_lists_are_refused_with_the_place_and_cause(write, name, content, cause):
    assert cause in refusal(read_bodies, write(name, content))


def test_an_archive_is_judged_by_its_unpacked_size(write, monkeypatch):
    monkeypatch.setattr(arrays, "ARRAY_BYTES", 2**20)
    assert "unpacks to 2 MiB" in refusal(read_bodies, write("a.npz", npz(position=np.zeros((90_000, 3)))))


@pytest.mark.parametrize(
    ("rows", "xs"),
    [
        ("Total,9,12 a,1,2 b,3,4 c,5,6", [1, 3, 5]),
        ("a,1,2 b,3,4 Subtotal,4,6 c,5,7 Subtotal,5,7 Total,9,13 Mean,3,4.3", [1, 3, 5]),
        ("small,1,2 average,3,9 large,5,6 average,8,1", [1, 3, 5, 8]),
        ("total,1,2 total,3,9", [1, 3]),
    ],
    ids=["above", "subtotals", "a category", "every row"],
)
def test_totals_are_told_from_particles_with_such_a_label(write, rows, xs):
    assert read_bodies(write("a.csv", "\n".join(["kind,x,y", *rows.split()]))).position[:, 0].tolist() == xs
