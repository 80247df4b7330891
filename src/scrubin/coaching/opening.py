from scrubin.coaching.coach import open_coach as open_coach
