"""From strain to triggers and Q-scans."""
