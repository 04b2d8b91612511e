"""The Clever Hans audit: which simpler explanation has not been ruled out?"""
