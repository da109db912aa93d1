"""An invented site to try chaintree on. No car, story, comment or review in it is real."""
