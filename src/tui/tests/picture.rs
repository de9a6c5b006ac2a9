//! The README's picture: a real frame, cell for cell, as SVG.

use std::fmt::Write;

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};

use super::*;

const CELL: (f32, f32) = (8.4, 16.0);
const PAPER: &str = "#1c1f26";
const INK: &str = "#d8dee9";

#[test]
fn the_readme_shows_the_screen_as_it_is() {
    let ui = lighthouse().sized(112, 32).keys("break 28\ndisplay $minutes\n{F5}1{F5}12");
    let ui = ui.keys("{F5}22why $oil\n");
    crate::manual::check_file("docs/screen.svg", &svg(ui.0.device.terminal.backend().buffer()));
}

fn svg(buffer: &Buffer) -> String {
    let (width, height) = (f32::from(buffer.area.width + 2) * CELL.0, f32::from(buffer.area.height + 1) * CELL.1);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width:.0} {height}\" font-size=\"14\" \
         font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\">\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"{PAPER}\"/>\n"
    );
    for (row, cells) in buffer.content.chunks(buffer.area.width.into()).enumerate() {
        let (mut column, top) = (1, (row as f32 + 0.5) * CELL.1);
        // Each run is placed and stretched by itself, so columns line up in any font.
        let is_blank = |cell: &Cell| cell.symbol() == " ";
        for run in cells.chunk_by(|a, b| a.style() == b.style() && is_blank(a) == is_blank(b)) {
            let (left, length, look) = (column as f32 * CELL.0, run.len() as f32 * CELL.0, &run[0]);
            column += run.len();
            let (mut ink, mut paper) = (colour(look.fg).unwrap_or(INK), colour(look.bg).unwrap_or(PAPER));
            if look.modifier.contains(Modifier::REVERSED) {
                (ink, paper) = (paper, ink);
            }
            if paper != PAPER {
                let size = format!(r#"width="{length:.1}" height="{}""#, CELL.1);
                write!(
                    svg,
                    r#"<rect x="{left:.1}" y="{top}" {size} fill="{paper}" stroke="{paper}" stroke-width=".5"/>"#
                )
                .unwrap();
            }
            if !is_blank(look) {
                let text = run.iter().map(Cell::symbol).collect::<String>().replace('&', "&amp;").replace('<', "&lt;");
                let looks = [(Modifier::BOLD, r#" font-weight="bold""#), (Modifier::DIM, r#" opacity=".55""#)];
                let looks: String =
                    looks.iter().filter(|(each, _)| look.modifier.contains(*each)).map(|(_, look)| *look).collect();
                let place = format!(r#"x="{left:.1}" y="{}" textLength="{length:.1}""#, top + 12.5);
                write!(svg, r#"<text {place} fill="{ink}"{looks}>{text}</text>"#).unwrap();
            }
        }
        svg.push('\n');
    }
    svg + "</svg>\n"
}

fn colour(colour: Color) -> Option<&'static str> {
    Some(match colour {
        Color::Black => "#14161b",
        Color::Red => "#ef7b7b",
        Color::Green => "#98c379",
        Color::Yellow => "#e5c07b",
        Color::Blue => "#74b3f5",
        Color::Magenta => "#c98ee0",
        Color::Cyan => "#62c4d0",
        _ => return None,
    })
}
