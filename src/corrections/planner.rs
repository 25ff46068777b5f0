//! Applies corrections in rounds, and keeps a round only if the next survey agrees with it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::survey::{Offer, Survey, Surveyor};
use super::{CorrectedFile, Plan, Refusal, Subject};
use crate::diagnostic::{FindingKey, Safety};
use crate::source::Overlay;
use crate::source::edit::{Draft, Edit};

/// Real files need a handful. The limit ends a run in which two corrections undo each other.
const MOST_ROUNDS: usize = 50;

/// The offers that one round takes, by the path of their file.
type Round = BTreeMap<PathBuf, Vec<Offer>>;

pub struct Planner<'a> {
    surveyor: &'a Surveyor<'a>,
    least_safety: Safety,
    /// The survey of the files as they are in `plan`.
    survey: Survey,
    plan: Plan,
    /// The findings whose corrections are not tried again.
    given_up: HashMap<FindingKey, Refusal>,
    /// How many edits a file takes in one round, while the one that breaks it is being looked for.
    edit_limits: HashMap<PathBuf, usize>,
}

impl<'a> Planner<'a> {
    pub fn new(surveyor: &'a Surveyor<'a>, least_safety: Safety) -> Result<Self> {
        Ok(Self {
            surveyor,
            least_safety,
            survey: surveyor.survey(Overlay::NONE)?,
            plan: Plan::default(),
            given_up: HashMap::new(),
            edit_limits: HashMap::new(),
        })
    }

    pub fn run(mut self) -> Result<Plan> {
        for _ in 0..MOST_ROUNDS {
            // A safe correction may leave nothing to decide, so all of those come first.
            let mut round = self.choose(Safety::Safe);
            if round.is_empty() && self.least_safety == Safety::Unsafe {
                round = self.choose(Safety::Unsafe);
            }
            if round.is_empty() {
                break;
            }
            self.try_round(&round)?;
        }
        Ok(self.finish())
    }

    fn choose(&self, safety: Safety) -> Round {
        let mut round = Round::new();
        for (path, offers) in &self.survey.offers {
            let limit = self.edit_limits.get(path).copied().unwrap_or(usize::MAX);
            let mut chosen: Vec<Offer> = Vec::new();
            for offer in offers {
                let correction = &offer.correction;
                let is_open = correction.safety == safety
                    && correction.obstacle.is_none()
                    && self.refusal_of(path, offer).is_none();
                // An edit that is left out here is offered again by the next survey.
                if is_open && chosen.len() < limit && fits_beside(&correction.edit, &chosen) {
                    chosen.push(offer.clone());
                }
            }
            if !chosen.is_empty() {
                round.insert(path.clone(), chosen);
            }
        }
        round
    }

    fn refusal_of(&self, path: &Path, offer: &Offer) -> Option<Refusal> {
        let edit = &offer.correction.edit;
        if self.survey.is_unwanted_by_some_cluster(path, edit) {
            return Some(Refusal::OtherCluster);
        }
        self.given_up.get(&offer.key).copied()
    }

    fn try_round(&mut self, round: &Round) -> Result<()> {
        let mut files = self.plan.files.clone();
        for (path, offers) in round {
            self.apply(path, offers, &mut files);
        }
        let mut overlay = Overlay::default();
        for (path, file) in &files {
            overlay.insert(path, file.draft.encoded());
        }
        let after = self.surveyor.survey(&overlay)?;

        let mut is_sound = true;
        for (path, offers) in round {
            if after.has_broken(path, &self.survey) {
                self.blame_for_breaking(path, offers);
                is_sound = false;
                continue;
            }
            for key in self.findings_that_remain(offers, &after) {
                self.given_up.insert(key, Refusal::FindingRemains);
                is_sound = false;
            }
        }
        if is_sound {
            self.plan.files = files;
            self.survey = after;
        }
        Ok(())
    }

    fn apply(&self, path: &Path, offers: &[Offer], files: &mut BTreeMap<PathBuf, CorrectedFile>) {
        let mut edits: Vec<&Edit> = Vec::new();
        for offer in offers {
            let edit = &offer.correction.edit;
            let file = files
                .entry(path.to_owned())
                .or_insert_with(|| CorrectedFile {
                    draft: Draft::of(&edit.file),
                    changes: Vec::new(),
                });
            // Clusters that share the file offer the same edit.
            if file.draft.can_take(edit) && !edits.iter().any(|other| other.is_same_as(edit)) {
                edits.push(edit);
                let subject = self.subject_of(path, offer);
                file.changes.push((subject, edit.description.clone()));
            }
        }
        if let Some(file) = files.get_mut(path) {
            file.draft.apply(&edits);
        }
    }

    /// With several edits it is not known which one is at fault, so the next round takes half.
    fn blame_for_breaking(&mut self, path: &Path, offers: &[Offer]) {
        if let [only] = offers {
            self.given_up.insert(only.key.clone(), Refusal::BreaksFile);
            self.edit_limits.remove(path);
        } else {
            self.edit_limits.insert(path.to_owned(), offers.len() / 2);
        }
    }

    /// One finding may occur at several places, of which only some were edited.
    fn findings_that_remain(&self, offers: &[Offer], after: &Survey) -> Vec<FindingKey> {
        let mut edited_places: HashMap<&FindingKey, HashSet<usize>> = HashMap::new();
        for offer in offers {
            let offsets = edited_places.entry(&offer.key).or_default();
            offsets.insert(offer.offset);
        }
        edited_places
            .retain(|key, offsets| after.count(key) + offsets.len() > self.survey.count(key));
        edited_places.into_keys().cloned().collect()
    }

    /// Accounts for each correction that is still on offer.
    fn finish(mut self) -> Plan {
        let mut decisions = HashSet::new();
        for (path, offers) in &self.survey.offers {
            for offer in offers {
                let correction = &offer.correction;
                if let Some(obstacle) = correction.obstacle {
                    let name = correction.edit.file.name.clone();
                    self.plan.uneditable_files.insert(name, obstacle);
                } else if correction.safety > self.least_safety {
                    decisions.insert((path, offer.offset, offer.key.rule));
                } else {
                    let refusal = self.refusal_of(path, offer);
                    let refusal = refusal.unwrap_or(Refusal::TooManyRounds);
                    let subject = self.subject_of(path, offer);
                    self.plan.refused.insert((subject, refusal));
                }
            }
        }
        for file in self.plan.files.values_mut() {
            file.changes.sort_by_key(|(subject, _)| subject.line);
        }
        Plan {
            unsafe_count: decisions.len(),
            failures: self.survey.failures.clone(),
            input_files: self.survey.input_files.clone(),
            ..self.plan
        }
    }

    fn subject_of(&self, path: &Path, offer: &Offer) -> Subject {
        let line = match self.plan.files.get(path) {
            Some(file) => file.draft.original_line(offer.offset),
            None => offer.line,
        };
        Subject {
            file: offer.key.file.clone(),
            line,
            rule: offer.key.rule,
            path: offer.key.path.clone(),
        }
    }
}

/// Two edits that touch are taken one after the other, as their order would not be clear.
fn fits_beside(edit: &Edit, chosen: &[Offer]) -> bool {
    let extent = edit.extent();
    chosen.iter().all(|offer| {
        let other = &offer.correction.edit;
        let other_extent = other.extent();
        extent.end < other_extent.start || other_extent.end < extent.start || other.is_same_as(edit)
    })
}
