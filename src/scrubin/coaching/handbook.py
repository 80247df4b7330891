from scrubin.coaching.config import CoachConfig

Handbook = CoachConfig
