//! Where a phrase or a line's id is, in the scripts and their translations, and when it was shown.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::phrase::{BLANK, Phrase};
use super::whynot::is_script;
use crate::compile::{TokenClass, Translated};
use crate::debugger::cursor::{Interruptible, Pause, ReplayCursor};
use crate::host::{Game, Place, transcript_text};
use crate::vm::{Output, Pc, Time};

/// A generated file may be one line of megabytes, and none of it dialogue.
const LONGEST_LINE: usize = 4096;

/// One line of a script.
pub struct Found {
    /// None if only its offset is known.
    pub place: Option<Place>,
    /// Where there is no source: the text, and the instruction that has it.
    pub constant: Option<(String, Pc)>,
    pub id: Option<String>,
    /// The translations that have the phrase.
    pub translations: Vec<Translated>,
    /// How often it was shown, and the latest times.
    pub count: usize,
    pub times: Vec<Time>,
    /// How much of the phrase it has.
    fit: usize,
}

/// A file and a line; or with no file, an instruction.
type Key = (String, u32);

#[derive(Default)]
struct Finds(IndexMap<Key, Found>);

/// The lines that fit best, in the order of the scripts. Also says whether they have the whole phrase.
pub fn find(cursor: &mut ReplayCursor, text: &str, phrase: &Phrase) -> Interruptible<(Vec<Found>, bool)> {
    let (mut finds, game, whole) = (Finds::default(), &*cursor.game, phrase.weight());
    let ids: FxHashMap<_, _> =
        game.line_ids().filter_map(|(id, at)| Some((id, game.vm().image().pc_at(0, at)?))).collect();
    let by_id = ids.get(text.trim_start_matches('#')).copied();
    if let Some(pc) = by_id {
        finds.at(game, pc, whole);
    } else {
        finds.in_scripts(cursor, phrase);
    }
    let mut unread = Vec::new();
    for row in game.language().translations(&game.setup.request, &mut unread) {
        let pc = ids.get(&*row.id).copied();
        let fit = if by_id.is_some() { (pc == by_id).then_some(whole) } else { phrase.fit(&row.text) };
        if let (Some(pc), Some(fit)) = (pc, fit) {
            finds.at(game, pc, fit).translations.push(row);
        }
    }
    for (id, &pc) in &ids {
        finds.0.get_mut(&key(game, pc)).into_iter().for_each(|found| found.id = Some(id.to_string()));
    }
    for locale in unread {
        cursor
            .listener
            .warn(&format!("the translation `{locale}` could not be searched whole; `check --locale all` says why"));
    }
    finds.in_transcript(cursor, by_id.is_none().then_some(phrase))?;
    let best = finds.0.values().map(|found| found.fit).max();
    finds.0.retain(|_, found| Some(found.fit) == best);
    finds.0.sort_keys();
    Ok((finds.0.into_values().collect(), best == Some(whole)))
}

fn key(game: &Game, pc: Pc) -> Key {
    game.place_near(pc).map_or((String::new(), pc), |place| (place.file, place.start.line))
}

impl Finds {
    fn add(&mut self, key: Key, place: Option<Place>, fit: usize) -> &mut Found {
        let (constant, id, translations, count, times) = Default::default();
        let found = self.0.entry(key).or_insert(Found { place, constant, id, translations, count, times, fit });
        found.fit = found.fit.max(fit);
        found
    }

    fn at(&mut self, game: &Game, pc: Pc, fit: usize) -> &mut Found {
        let found = self.add(key(game, pc), game.place_near(pc), fit);
        found.id =
            found.id.take().or_else(|| Some(game.vm().image().line_tags(pc)?.id.clone()).filter(|id| !id.is_empty()));
        found
    }

    fn in_scripts(&mut self, cursor: &ReplayCursor, phrase: &Phrase) {
        let (game, vm) = (&*cursor.game, cursor.vm());
        for (name, source) in cursor.code().files().iter().filter_map(|file| Some((&file.name, file.source.as_ref()?)))
        {
            for number in (1..=source.line_count()).filter(|&number| source.line(number).len() <= LONGEST_LINE) {
                let line = source.line(number);
                if let Some(fit) = phrase.fit(line).max(joined_strings(game, line).and_then(|it| phrase.fit(&it))) {
                    self.add((name.clone(), number), Some(Place::line(name, source, number)), fit);
                }
            }
        }
        let has_source = |pc| game.place_near(pc).is_some_and(|place| place.source.is_some());
        let is_all_there =
            !cursor.code().files().is_empty() && cursor.code().files().iter().all(|it| it.source.is_some());
        for pc in (0..vm.image().len()).filter(|_| !is_all_there) {
            let texts = vm.texts_in(pc).filter(|text| text.len() <= LONGEST_LINE);
            if let Some((fit, text)) = texts.filter_map(|text| Some((phrase.fit(text)?, text))).max()
                && !has_source(pc)
                && is_script(cursor, pc)
            {
                self.at(game, pc, fit).constant = Some((text.into(), pc));
            }
        }
    }

    /// Notes when the lines so far were shown, and adds those that showed the phrase.
    fn in_transcript(&mut self, cursor: &mut ReplayCursor, phrase: Option<&Phrase>) -> Interruptible<()> {
        /// As many as fit in a row.
        const MOST_TIMES: usize = 4;
        let mut keys = FxHashMap::default();
        cursor.scan(cursor.origin()..cursor.now, Default::default(), |cursor, pause| {
            let (game, vm) = (&*cursor.game, cursor.vm());
            let said = game.outputs.iter().filter(|entry| {
                pause == Pause::BeforeEdits && !matches!(entry.output, Output::Choice { .. } | Output::Options { .. })
            });
            let said = said.map(|entry| {
                (cursor.time() - 1, game.written_origin(cursor.last_pause().pc), transcript_text(&entry.output))
            });
            let options = if pause == Pause::AfterEdits && vm.at_menu() { vm.options() } else { &[] };
            let offered = options.iter().map(|option| (cursor.time(), option.origin, option.label.clone()));
            for (time, pc, text) in said.chain(offered) {
                if let Some(phrase) = phrase.filter(|phrase| phrase.is_in(&text)) {
                    let found = self.at(game, pc, phrase.weight());
                    if found.place.as_ref().is_none_or(|place| place.source.is_none()) {
                        found.constant.get_or_insert((text, pc));
                    }
                }
                let found = self.0.get_mut(keys.entry(pc).or_insert_with(|| key(game, pc)));
                if let Some(found) = found.filter(|found| found.times.last() != Some(&time)) {
                    found.count += 1;
                    found.times.drain(..found.times.len().saturating_sub(MOST_TIMES - 1));
                    found.times.push(time);
                }
            }
            true
        })
    }
}

/// The strings of a line of code, with a blank for whatever is joined to them.
fn joined_strings(game: &Game, line: &str) -> Option<String> {
    let tokens = line.contains('"').then(|| game.language().highlight_line(line))?;
    let strings =
        tokens.into_iter().filter(|token| token.class == TokenClass::Str).filter_map(|token| line.get(token.range));
    Some(strings.fold(BLANK.into(), |all, string| format!("{all}{string}{BLANK}")))
}
