"""The pages that grade corrosion, and train its grader."""
