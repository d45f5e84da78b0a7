//! Precision matrices in each format, and the files that are refused.

use placate::Result;
use placate::data::Precision;
use placate_io::read_precision;

const MARKET: &str = "%%MatrixMarket matrix coordinate real symmetric\n% A comment\n";

fn read(text: &str) -> Result<Precision> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read_precision(file.path())
}

#[test]
fn each_format_gives_the_same_matrix() {
    for text in [
        &format!("{MARKET}2 2 3\n1 1 2\n2 1 -.5\r\n2  2\t1e0\n"),
        "i,j,value\n1,1,2\n1,2,-0.5\n2,1,-0.5\n2,2,1\n",
        "1;1;2\n2;1;-0,5\n2;2;1\n",
        "\"\",i,j,x\n1,1,1,2\n2,1,2,-0.5\n3,2,2,1\n",
    ] {
        let precision = read(text).unwrap();
        assert_eq!(precision.graph().ids(), ["1", "2"]);
        assert_eq!(precision.entries(), [(0, 0, 2.0), (0, 1, -0.5), (1, 1, 1.0)]);
    }
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    for (text, cause) in [
        (&*format!("{MARKET}2 2 2\n1 1 2\n"), "line 3: this line promises 2"),
        (&format!("{MARKET}2 2 1\n0 1 2\n"), "line 4: entry (0, 1)"),
        (&format!("{MARKET}2 3 1\n1 1 2\n"), "2 by 3"),
        ("%%MatrixMarket matrix array real general\n1 1\n1\n", "not a sparse matrix"),
        ("i,j,value\na,b,1\nb,a,2\n", "symmetric"),
        ("i,j,value\na,b,1\na,b,1\n", "twice"),
        ("i,j,value\na,a,nan\n", "NaN"),
        ("i,j,value\na,a,one\n", "line 2"),
        ("from,to\n1,2\n", "two ids and a value"),
        ("", "no entries"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(cause), "{error}");
    }
}
